//! The documents around the values: calls, responses and faults.

use std::borrow::Cow;

use farcall_core::FaultCode;
use farcall_core::codec::{Message, Part};
use farcall_core::schema::{QName, Type};

use super::parser::{Head, Items, Parser, misplaced};
use super::scalar::{self, Scalar, Tag};
use super::ser::Written;
use crate::numbered::on_the_wire;
use crate::xml::{self, Error, Result};

/// The markup that we write around some content.
#[derive(Clone, Copy)]
pub(super) struct Tags {
    pub(super) start: &'static [u8],
    pub(super) end: &'static [u8],
}

macro_rules! tags {
    (document $start:literal, $end:literal) => {
        tags!(concat!(r#"<?xml version="1.0" encoding="UTF-8"?>"#, $start), $end)
    };
    ($start:expr, $end:literal) => {
        Tags { start: $start.as_bytes(), end: $end.as_bytes() }
    };
}

pub(super) const ARRAY: Tags = tags!("<value><array><data>", "</data></array></value>");
pub(super) const STRUCT: Tags = tags!("<value><struct>", "</struct></value>");
/// Around a method's name, [`AFTER_NAME`] and its `<param>` elements.
pub(super) const CALL: Tags = tags!(document "<methodCall><methodName>", "</params></methodCall>");
pub(super) const AFTER_NAME: &[u8] = b"</methodName><params>";
pub(super) const RESULT: Tags =
    tags!(document "<methodResponse><params><param>", "</param></params></methodResponse>");
pub(super) const FAULT: Tags =
    tags!(document "<methodResponse><fault>", "</fault></methodResponse>");

impl Tags {
    pub(super) fn write(self, out: &mut Vec<u8>, content: impl FnOnce(&mut Vec<u8>)) {
        out.extend_from_slice(self.start);
        content(out);
        out.extend_from_slice(self.end);
    }

    pub(super) fn around(self, content: &[u8]) -> Vec<u8> {
        [self.start, content, self.end].concat()
    }

    /// The content of what was written with these tags.
    pub(super) fn strip(self, written: &[u8]) -> Option<&[u8]> {
        written.strip_prefix(self.start)?.strip_suffix(self.end)
    }
}

/// Writes a member whose name needs no escaping.
pub(super) fn write_member(out: &mut Vec<u8>, name: &str, value: impl FnOnce(&mut Vec<u8>)) {
    out.extend(["<member><name>", name, "</name>"].map(str::as_bytes).concat());
    value(out);
    out.extend_from_slice(b"</member>");
}

/// Writes a call or a response up to its values.
pub(super) fn begin(message: &Message<'_>, out: &mut Vec<u8>) -> Result<()> {
    if message.part != Part::Params {
        out.extend_from_slice(RESULT.start);
        return Ok(());
    }
    out.extend_from_slice(CALL.start);
    xml::write_text(out, &message.method.full_name)?;
    out.extend_from_slice(AFTER_NAME);
    Ok(())
}

pub(super) fn end(message: &Message<'_>, written: Written, out: &mut Vec<u8>) -> Result<()> {
    if message.part != Part::Params {
        out.extend_from_slice(RESULT.end);
        return Ok(());
    }
    match written {
        Written::Params => {}
        Written::None | Written::Unit => out.truncate(out.len() - scalar::NIL.len()),
        Written::Other => {
            return Err(Error::new("the arguments must be a tuple, a list, a struct or a map"));
        }
    }
    out.extend_from_slice(CALL.end);
    Ok(())
}

/// Reads the name of a call, from inside its root.
pub(super) fn read_name<'a>(parser: &mut Parser<'a>) -> Result<Cow<'a, str>> {
    parser.reader.expect("methodName")?;
    parser.reader.text()
}

/// Reads up to a call's arguments, which are a whole call or an array cut from a multicall.
pub(super) fn open_params(parser: &mut Parser<'_>) -> Result<Items> {
    if parser.reader.root()? == "value" {
        return match parser.head()? {
            Head::Array(items) => Ok(items),
            _ => Err(Error::new("`params` is not an array")),
        };
    }
    read_name(parser)?;
    Ok(if parser.enter_or_leave("params")? { Items::BeforeParams } else { Items::Ended })
}

/// Reads up to the start of a response's value. Some servers send none for nothing.
pub(super) fn open_result<'a>(parser: &mut Parser<'a>) -> Result<Head<'a>> {
    parser.reader.root()?;
    for name in ["params", "param", "value"] {
        if !parser.enter_or_leave(name)? {
            return Ok(Head::Scalar(Scalar::NIL));
        }
    }
    parser.head()
}

pub(super) fn open<'a>(message: &Message<'_>, parser: &mut Parser<'a>) -> Result<Head<'a>> {
    if message.part == Part::Params {
        return open_params(parser).map(Head::Array);
    }
    // A response must have a value, so servers without nil have their own ways to say "done".
    let says_done = |Scalar { tag, text }: &Scalar<'_>| {
        matches!((tag, &**text), (Tag::Boolean, "1") | (Tag::String, ""))
    };
    let is_unit = || *on_the_wire(message.schema, message.ty()) == Type::Unit;
    Ok(match open_result(parser)? {
        Head::Scalar(scalar) if says_done(&scalar) && is_unit() => Head::Scalar(Scalar::NIL),
        head => head,
    })
}

/// Writes the struct of a fault.
pub(super) fn write_fault(out: &mut Vec<u8>, code: i64, text: &str) {
    STRUCT.write(out, |out| {
        write_member(out, "faultCode", |out| scalar::write_integer(out, code));
        write_member(out, "faultString", |out| scalar::write_prose(out, text));
    });
}

pub(super) struct Fault {
    pub(super) code: FaultCode,
    pub(super) text: String,
}

/// Reads a response as far as it takes to tell a result from a fault.
pub(super) fn read_outcome(parser: &mut Parser<'_>) -> Result<Option<Fault>> {
    match parser.reader.root()? {
        "methodResponse" => {}
        found => return Err(misplaced("methodResponse", found)),
    }
    match parser.reader.child()? {
        None | Some("params") => return Ok(None),
        Some("fault") => parser.enter_value()?,
        Some(found) => return Err(misplaced("params", found)),
    }
    let head = parser.head()?;
    let fault =
        read_fault_struct(parser, head)?.ok_or_else(|| Error::new("a fault has no faultCode"))?;
    parser.finish().map(|()| Some(fault))
}

pub(super) fn read_fault(parser: &mut Parser<'_>) -> Result<Fault> {
    read_outcome(parser)?.ok_or_else(|| Error::new("the response is not a fault"))
}

/// Reads the value that starts with `head`, if it is a struct with a `faultCode`.
pub(super) fn read_fault_struct(parser: &mut Parser<'_>, head: Head<'_>) -> Result<Option<Fault>> {
    let Head::Struct(mut members) = head else { return Ok(None) };
    let (mut code, mut text) = (None, String::new());
    while let Some(name) = parser.next_member(&mut members)? {
        match (&*name, parser.head()?) {
            ("faultCode", Head::Scalar(found)) => {
                let named = || QName::new("", &*found.text).into();
                code = Some(found.integer().map_or_else(named, FaultCode::Number));
            }
            ("faultString", Head::Scalar(Scalar { tag: Tag::Base64, text: found })) => {
                text = String::from_utf8_lossy(&xml::read_base64(&found)?).into();
            }
            ("faultString", Head::Scalar(found)) => text = found.text.into(),
            (_, other) => parser.skip(other)?,
        }
    }
    Ok(code.map(|code| Fault { code, text }))
}
