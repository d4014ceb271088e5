//! Services that a WSDL describes, with dynamic values and with Rust types.

mod content;
mod encoding;
mod styles;
mod wildcards;

use std::marker::PhantomData;
use std::sync::Arc;

use farcall::codec::{Codec, Message, Part, Soap};
use farcall::schema::Schema;
use farcall::{Builtin, Client, Error, Limits, Mount, Router, Transport, Value};
use farcall_wsdl::read::Importer;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::support::{SOAP11, body_of, envelope};

const XSD: &str = "http://www.w3.org/2001/XMLSchema";
const ENC11: &str = "http://schemas.xmlsoap.org/soap/encoding/";

/// The service of a WSDL in `urn:t`, whose prefix is `t`. `o` is `urn:other`.
fn import(schemas: &str, rest: &str) -> Arc<Schema> {
    let wsdl = format!(
        r#"<w:definitions xmlns:w="http://schemas.xmlsoap.org/wsdl/" targetNamespace="urn:t"
            xmlns:s="http://schemas.xmlsoap.org/wsdl/soap/" xmlns="{XSD}" xmlns:enc="{ENC11}"
            xmlns:t="urn:t" xmlns:o="urn:other"><w:types>{schemas}</w:types>{rest}</w:definitions>"#
    );
    let importer = Importer::new().fetch(|_| Ok(wsdl.clone().into()));
    importer.url("http://example.invalid/t.wsdl").unwrap().services.remove(0).into()
}

/// A port type and its binding. An operation is a name, and the parts of its request, its reply
/// and its faults.
fn operations(style: &str, usage: &str, all: &[(&str, &str, &str, &[&str])]) -> String {
    let (mut messages, mut declared, mut bound) = (String::new(), String::new(), String::new());
    let body = format!("<s:body use='{usage}' namespace='urn:rpc'/>");
    for (name, input, output, faults) in all {
        messages += &format!(
            "<w:message name='{name}In'>{input}</w:message><w:message name='{name}Out'>{output}</w:message>"
        );
        declared += &format!(
            "<w:operation name='{name}'><w:input message='t:{name}In'/><w:output message='t:{name}Out'/>"
        );
        bound += &format!(
            "<w:operation name='{name}'><s:operation soapAction='urn:{name}'/>
             <w:input>{body}</w:input><w:output>{body}</w:output>"
        );
        for (n, part) in faults.iter().enumerate() {
            messages += &format!("<w:message name='{name}{n}'>{part}</w:message>");
            declared += &format!("<w:fault name='f{n}' message='t:{name}{n}'/>");
            bound +=
                &format!("<w:fault name='f{n}'><s:fault name='f{n}' use='{usage}'/></w:fault>");
        }
        (declared, bound) = (declared + "</w:operation>", bound + "</w:operation>");
    }
    format!(
        "{messages}<w:portType name='T'>{declared}</w:portType><w:binding name='B' type='t:T'>
         <s:binding style='{style}' transport='http://schemas.xmlsoap.org/soap/http'/>{bound}</w:binding>"
    )
}

/// A service whose method `m` takes and returns the element `m`, of this content. `types` are
/// declared beside it, and `other` in `urn:other`.
fn wrapped(content: &str, types: &str, other: &str) -> Arc<Schema> {
    let schemas = format!(
        "<schema targetNamespace='urn:t'><import namespace='urn:other'/>{types}
           <element name='m'><complexType>{content}</complexType></element></schema>
         <schema targetNamespace='urn:other' elementFormDefault='qualified'>{other}</schema>"
    );
    let part = "<w:part name='p' element='t:m'/>";
    import(&schemas, &operations("document", "literal", &[("m", part, part, &[])]))
}

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

/// The request of a service's first method.
struct Call(Arc<Schema>, Limits);

impl Call {
    fn of(schema: Arc<Schema>) -> Self {
        Self(schema, Limits::default())
    }

    fn with<T>(&self, act: impl FnOnce(&Message<'_>) -> T) -> T {
        let Self(schema, limits) = self;
        let (part, method, extensions) = (Part::Params, &schema.methods[0], &Default::default());
        act(&Message { part, schema, method, extensions, limits })
    }

    fn write_in(&self, version: Soap, value: &impl Serialize) -> Result<String, Error> {
        let bytes = self.with(|message| message.encode(version, value, 0))?;
        Ok(body_of(str::from_utf8(&bytes).unwrap()).into())
    }

    fn write(&self, value: &impl Serialize) -> Result<String, Error> {
        self.write_in(Soap::V11, value)
    }

    /// Reads a Body that may use the prefixes `t`, `o`, `xs`, `xsi`, `enc` and `soap`.
    fn read<T: DeserializeOwned>(&self, body: &str) -> Result<T, Error> {
        let prefixes = format!(
            "<e:Body xmlns:t='urn:t' xmlns:o='urn:other' xmlns:xs='{XSD}' xmlns:enc='{ENC11}' xmlns:soap='{SOAP11}'>"
        );
        let text = envelope(SOAP11, "", body).replace("<e:Body>", &prefixes);
        self.with(|message| message.decode(Soap::V11, PhantomData, text.as_bytes()))
    }

    /// Checks that `value` is written as `body`, and read back, as itself and as a `T`.
    #[track_caller]
    fn check<T: Serialize + DeserializeOwned>(&self, value: &str, body: &str) -> T {
        assert_eq!(self.write(&json(value)).unwrap(), body);
        assert_eq!(self.read::<Value>(body).unwrap(), json(value));
        let typed = self.read::<T>(body).unwrap();
        assert_eq!(self.write(&typed).unwrap(), body);
        typed
    }

    #[track_caller]
    fn reads(&self, content: &str, value: &str) {
        assert_eq!(self.read::<Value>(&format!("<t:m>{content}</t:m>")).unwrap(), json(value));
    }

    #[track_caller]
    fn refusal(&self, content: &str) -> Error {
        self.read::<Value>(&format!("<t:m>{content}</t:m>")).unwrap_err()
    }
}

/// A server whose every method returns its one argument, or else all of them.
fn echo(schema: &Arc<Schema>) -> Router {
    let mount = Mount::dynamic(Arc::clone(schema), Builtin::ALL, |_, arguments| async move {
        let only = arguments.as_struct().filter(|all| all.len() == 1).map(|all| all[0].clone());
        Ok(only.unwrap_or(arguments))
    });
    Router::builder().service(mount).build().unwrap()
}

fn client(router: Router, schema: &Arc<Schema>, codec: Builtin) -> Client {
    Client::new(Transport::local(router)).with_codec(codec).with_schema(Arc::clone(schema))
}
