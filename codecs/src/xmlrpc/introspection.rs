//! `system.listMethods`, `system.methodSignature` and `system.methodHelp`.

use farcall_core::router::{Answer, Endpoint, Router, Scope};
use farcall_core::schema::{Integer, Method, Schema, Text, Type, TypeId};
use farcall_core::{Code, Error, Limits, Request, Response};

use super::document::{self, ARRAY, RESULT};
use super::guide::Guide;
use super::parser::Parser;
use super::{multicall, scalar};
use crate::numbered::scope;
use crate::xml;

const LIST_METHODS: &str = "system.listMethods";
const METHOD_HELP: &str = "system.methodHelp";
const METHOD_SIGNATURE: &str = "system.methodSignature";

/// The protocol's own methods: name, signature and help.
const SYSTEM: [(&str, &[&str], &str); 4] = [
    (LIST_METHODS, &["array"], "Gives the names of this server's methods."),
    (METHOD_HELP, &["string", "string"], "Gives the documentation of a method."),
    (
        METHOD_SIGNATURE,
        &["array", "string"],
        "Gives the types of a method's result and parameters, once for each way to call it.",
    ),
    (
        multicall::NAME,
        &["array", "array"],
        "Runs calls in order. Gives an array of one result, or a fault, for each.",
    ),
];

/// Answers if `name` is one of these methods, once the layers have let the caller through.
pub(super) fn serve(name: &str, request: Request, router: &Router) -> Option<Answer> {
    let name = [LIST_METHODS, METHOD_HELP, METHOD_SIGNATURE].into_iter().find(|n| *n == name)?;
    let (route, body, router) = (request.route.clone(), request.body.clone(), router.clone());
    Some(Answer::new(async move {
        let mut response = router.permit_description(request).await?;
        let scope = scope(&router, &route.target)?;
        let invalid = |why: &dyn std::fmt::Display| {
            Error::not_run(
                Code::InvalidArgument,
                format!("cannot read the arguments of {name}: {why}"),
            )
        };
        let args =
            read_strings(str::from_utf8(&body)?, router.limits()).map_err(|e| invalid(&e))?;
        let mut out = Vec::new();
        match (name, &args[..]) {
            (LIST_METHODS, []) => write_strings(&mut out, &names(scope)),
            (METHOD_HELP, [method]) => scalar::write_prose(&mut out, describe(scope, method)?.help),
            (METHOD_SIGNATURE, [method]) => match describe(scope, method)?.signatures {
                Some(all) => {
                    ARRAY.write(&mut out, |out| all.iter().for_each(|s| write_strings(out, s)))
                }
                None => scalar::write_prose(&mut out, "undef"),
            },
            (LIST_METHODS, _) => return Err(invalid(&"it takes none")),
            _ => return Err(invalid(&"it takes the name of a method")),
        }
        response.body = RESULT.around(&out).into();
        Ok::<Response, Error>(response)
    }))
}

/// The arguments, up to one more than any of these methods takes.
fn read_strings(text: &str, limits: &Limits) -> xml::Result<Vec<String>> {
    let mut parser = Parser::new(text, limits);
    let (mut params, mut strings) = (document::open_params(&mut parser)?, Vec::new());
    while strings.len() < 2 && parser.next_item(&mut params)? {
        strings.push(parser.string()?.into());
    }
    Ok(strings)
}

fn write_strings(out: &mut Vec<u8>, strings: &[&str]) {
    ARRAY.write(out, |out| strings.iter().for_each(|text| scalar::write_prose(out, text)));
}

fn names(scope: &Scope) -> Vec<&str> {
    let methods = scope.endpoints().iter().map(Endpoint::method);
    let own = methods.filter(|method| !method.is_streaming()).map(|method| &*method.full_name);
    let mut names: Vec<_> = own.chain(SYSTEM.map(|(name, ..)| name)).collect();
    names.sort_unstable();
    names.dedup();
    names
}

struct Description<'a> {
    help: &'a str,
    /// `None` if a type is not one of XML-RPC's, but several.
    signatures: Option<Vec<Vec<&'static str>>>,
}

fn describe<'a>(scope: &'a Scope, name: &str) -> Result<Description<'a>, Error> {
    let own = scope.find(name).map(|endpoint| Description {
        help: &endpoint.method().doc,
        signatures: signatures(endpoint.schema(), endpoint.method()),
    });
    own.or_else(|unknown| {
        let (_, signature, help) =
            SYSTEM.iter().find(|(known, ..)| *known == name).ok_or(unknown)?;
        Ok(Description { help, signatures: Some(vec![signature.to_vec()]) })
    })
}

/// One for each number of arguments that the method can be called with.
fn signatures(schema: &Schema, method: &Method) -> Option<Vec<Vec<&'static str>>> {
    let params = schema.params(method).filter(|_| !method.is_streaming())?;
    let types = std::iter::once(method.result).chain(params.iter().map(|param| param.ty));
    let names = types.map(|ty| type_name(schema, ty)).collect::<Option<Vec<_>>>()?;
    let fewest = params.iter().rposition(|param| param.required).map_or(0, |last| last + 1);
    Some((fewest..=params.len()).map(|count| names[..=count].to_vec()).collect())
}

fn type_name(schema: &Schema, ty: TypeId) -> Option<&'static str> {
    use Integer::{I8, I16, I32, U8, U16};
    Some(match Guide::new(schema, ty).ty {
        Type::Unit => "nil",
        Type::Bool => "boolean",
        Type::Integer(I8 | I16 | I32 | U8 | U16) => "int",
        Type::Integer(_) => "i8",
        Type::F32 | Type::F64 => "double",
        Type::Text(Text::Timestamp | Text::LocalDateTime) => "dateTime.iso8601",
        Type::Char | Type::Text(_) => "string",
        Type::Bytes => "base64",
        Type::List(_) | Type::Tuple(_) => "array",
        Type::Map(..) | Type::Struct(_) => "struct",
        Type::Enum(choice) if choice.variants.iter().all(|v| v.content.is_none()) => "string",
        Type::Enum(choice) if choice.variants.iter().all(|v| v.content.is_some()) => "struct",
        _ => return None,
    })
}
