//! An error as a fault.

use farcall_core::codec::{Envelope, key_to_text};
use farcall_core::schema::{QName, Schema};
use farcall_core::{Code, Error, FaultCode, Response};
use serde::Serialize;

use super::Class;
use crate::soap::mapping::{Mapping, Member, declaration, escape_name};
use crate::soap::ser::{Encoder, Style};
use crate::soap::{Soap, envelope};
use crate::xml::{self, Result};

/// The reply for `error`. SOAP 1.2 has header blocks for the names that are `not_understood`.
pub(in crate::soap) fn response(
    version: Soap,
    error: &Error,
    not_understood: &[QName],
) -> Response {
    let (class, fault, mut out) = (Class::of_error(error), error.fault(), Vec::new());
    let blocks = |out: &mut Vec<u8>| {
        out.extend(blocks(version, class, not_understood).bytes());
        Ok(())
    };
    envelope::begin(version, &mut out, blocks).expect("these blocks are always written");
    let mut detail = Vec::new();
    let written = fault.and_then(|fault| fault.detail.as_ref()).map_or(Ok(()), |value| {
        let element = Member::any(detail_tag(version));
        Encoder::new(&mut detail, Mapping::of(&Schema::default()), Style::Annotated)
            .element(&element, value)
    });
    let text = match written {
        Ok(()) => error.message().to_owned(),
        Err(cause) => {
            detail.clear();
            format!("{} (its detail is left out: {cause})", error.message())
        }
    };
    let actor = fault.and_then(|fault| fault.actor.as_deref());
    begin(version, &mut out, &codes(version, class, error), &text, actor);
    out.extend(detail);
    out.extend_from_slice(b"</soap:Fault>");
    envelope::end(&mut out);

    let mut response = Response::failed(error, out);
    let is_challenge = error.metadata().get("www-authenticate").is_some();
    response.content_type = Some(version.content_type().into());
    response.http_status = Some(match (version, class) {
        // A client answers a challenge only under this status.
        _ if error.code() == Code::Unauthenticated && is_challenge => 401,
        (Soap::V12, Class::Sender) => 400,
        _ => 500,
    });
    response
}

/// Writes the Fault for a method's own error, with the error as `element` in its detail.
pub(in crate::soap) fn write_own<T: Serialize + ?Sized>(
    version: Soap,
    out: &mut Vec<u8>,
    (mapping, encoding): (&Mapping, Option<Soap>),
    element: &Member,
    error: &T,
) -> Result<()> {
    // The type needs only serde, so JSON is the one text that it is sure to have.
    let text = key_to_text(error).unwrap_or_else(|_| element.name.local.clone());
    begin(version, out, &[Class::Receiver.name(version)], &text, None);
    let detail = detail_tag(version);
    out.extend(format!("<{detail}>").bytes());
    Encoder::new(out, mapping, Style::Described).encoded(encoding).element(element, error)?;
    out.extend(format!("</{detail}></soap:Fault>").bytes());
    Ok(())
}

fn detail_tag(version: Soap) -> &'static str {
    if version == Soap::V11 { "detail" } else { "soap:Detail" }
}

/// The code and its subcodes. SOAP 1.2 has only standard codes, and SOAP 1.1 no subcodes.
fn codes(version: Soap, class: Class, error: &Error) -> Vec<QName> {
    let mut codes = vec![class.name(version)];
    if let Some(fault) = error.fault() {
        if let FaultCode::Name(name) = &fault.code {
            match (Class::of_code(&fault.code), name.local.split_once('.')) {
                (None, _) => codes.push(name.clone()),
                (Some(_), Some((_, refined))) if version == Soap::V11 => {
                    codes[0].local.extend([".", refined]);
                }
                (Some(_), Some((_, refined))) => {
                    codes.extend(refined.split('.').map(|subcode| QName::new("", subcode)));
                }
                (Some(_), None) => {}
            }
        }
        codes.extend_from_slice(&fault.subcodes);
    }
    // As in the SOAP 1.1 bindings of WS-Addressing and WS-Security, a subcode is the code.
    if version == Soap::V11 && codes.len() > 1 {
        return vec![codes.swap_remove(1)];
    }
    codes
}

/// Writes a Fault up to its detail.
fn begin(version: Soap, out: &mut Vec<u8>, codes: &[QName], text: &str, actor: Option<&str>) {
    let code = |tag, name| {
        let (declaration, name) = spell(version, name);
        format!("<{tag}{declaration}>{name}</{tag}>")
    };
    let (before, after, actor_tag) = match version {
        Soap::V11 => {
            (code("faultcode", &codes[0]) + "<faultstring>", "</faultstring>", "faultactor")
        }
        Soap::V12 => {
            let values: Vec<_> = codes.iter().map(|name| code("soap:Value", name)).collect();
            let values = values.join("<soap:Subcode>") + &"</soap:Subcode>".repeat(codes.len() - 1);
            let before =
                format!("<soap:Code>{values}</soap:Code><soap:Reason><soap:Text xml:lang=\"en\">");
            (before, "</soap:Text></soap:Reason>", "soap:Role")
        }
    };
    out.extend(format!("<soap:Fault>{before}").bytes());
    xml::write_text_lossy(out, text);
    out.extend(after.bytes());
    if let Some(actor) = actor {
        out.extend(format!("<{actor_tag}>").bytes());
        xml::write_text_lossy(out, actor);
        out.extend(format!("</{actor_tag}>").bytes());
    }
}

/// The declaration that `name` needs, and the name with its prefix.
fn spell(version: Soap, QName { namespace, local }: &QName) -> (String, String) {
    let local = escape_name(local);
    match namespace.as_str() {
        "" => (String::new(), local.into()),
        _ if namespace == version.namespace() => (String::new(), format!("soap:{local}")),
        _ => (declaration("own", namespace), format!("own:{local}")),
    }
}

/// The header blocks of SOAP 1.2 part 1, sections 5.4.7 and 5.4.8.
fn blocks(version: Soap, class: Class, not_understood: &[QName]) -> String {
    let naming = |tag, name: &QName| {
        let (declaration, name) = spell(version, name);
        format!("<{tag}{declaration} qname=\"{name}\"/>")
    };
    match class {
        Class::VersionMismatch => {
            let supported = [Soap::V12, Soap::V11].map(|supported| {
                naming("up:SupportedEnvelope", &QName::new(supported.namespace(), "Envelope"))
            });
            let declaration = declaration("up", Soap::V12.namespace());
            format!("<up:Upgrade{declaration}>{}</up:Upgrade>", supported.concat())
        }
        _ if version == Soap::V12 => {
            not_understood.iter().map(|name| naming("soap:NotUnderstood", name)).collect()
        }
        _ => String::new(),
    }
}
