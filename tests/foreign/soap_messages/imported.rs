//! The same messages by their own WSDLs, and the encoded ones that have none with no schema.

use std::sync::Arc;

use farcall::schema::{Schema, SchemaBuilder, example};
use farcall::{CallError, Client, Value};
use farcall_wsdl::read::Importer;

use super::stated::{Knowledge, check};
use super::{Case, NOT_LITERAL, cases};
use crate::recorded::received;

impl Case {
    async fn reply_by(
        &self,
        schema: &Arc<Schema>,
        method: &str,
    ) -> Result<Value, CallError<Value>> {
        let arguments = example(schema, schema.method(method).unwrap().params, 0);
        self.client::<Client>()
            .with_schema(Arc::clone(schema))
            .call_dynamic(method, arguments)
            .await
    }

    async fn check_by(&self, schema: &Arc<Schema>, knowledge: Knowledge) {
        let (value, stated) = if self.is_request {
            let call =
                received(schema, &self.content_type, self.body.clone(), Ok(Value::Null)).await;
            let (method, arguments) =
                call.call.unwrap_or_else(|| panic!("{}: {}", self.name, call.reply));
            assert_eq!(method, self.method);
            (arguments, &self.content)
        } else {
            let result = self.reply_by(schema, &self.method).await;
            let only = schema.method(&self.method).unwrap().xml.result.name.as_ref();
            let stated = only.and_then(|name| self.content.get(name)).unwrap_or(self.stated());
            (result.unwrap_or_else(|error| panic!("{}: {error}", self.name)), stated)
        };
        check(&value, stated, knowledge, &self.name);
    }
}

fn with_a_wsdl() -> impl Iterator<Item = (Case, Arc<Schema>)> {
    // A `Security` header or an attachment is for the tests of those.
    let is_plain = |case: &Case| !case.name.ends_with(".mime") && !case.name.contains("wsse");
    cases().into_iter().filter(is_plain).filter_map(|case| {
        let schema = Importer::new().file(case.wsdl.as_ref()?).unwrap().services.remove(0);
        Some((case, schema.into()))
    })
}

#[tokio::test]
async fn every_call_and_result_is_read_by_its_wsdl() {
    let cases: Vec<_> = with_a_wsdl().filter(|(case, _)| case.fault.is_null()).collect();
    assert!(cases.len() >= 25, "only {} messages were found", cases.len());
    for (case, schema) in cases {
        case.check_by(&schema, Knowledge::Wsdl).await;
    }
}

#[tokio::test]
async fn every_fault_is_read_by_its_wsdl() {
    let mut declared = 0;
    for (case, schema) in with_a_wsdl().filter(|(case, _)| !case.fault.is_null()) {
        let method = if case.method.is_empty() { "fail" } else { &case.method };
        match case.reply_by(&schema, method).await.unwrap_err() {
            CallError::Service(own) => {
                check(&own, &case.fault["detail"], Knowledge::Wsdl, &case.name);
                declared += 1;
            }
            CallError::Call(error) => {
                assert_eq!(case.fault["code"], error.fault().unwrap().code.to_string());
            }
        }
    }
    assert!(declared >= 3, "only {declared} faults were the method's own");
}

#[tokio::test]
async fn every_encoded_message_is_read_with_no_schema() {
    let is_encoded =
        |case: &Case| NOT_LITERAL.contains(&&*case.name) && case.name.ends_with(".xml");
    let cases: Vec<_> = cases().into_iter().filter(is_encoded).collect();
    assert_eq!(cases.len(), 11);
    for mut case in cases {
        let mut schema = SchemaBuilder::new("probe", "");
        schema.method(&case.method, &case.method, "").any_params().result::<Value>().finish();
        if !case.is_request && case.content.get("return").is_none() {
            case.content = serde_json::json!({"return": case.content});
        }
        case.check_by(&schema.finish().into(), Knowledge::NoSchema).await;
    }
}
