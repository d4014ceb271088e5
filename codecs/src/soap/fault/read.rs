//! A fault as an error. Stacks mix the shapes of the two versions, so either is read in both.

use std::marker::PhantomData;

use farcall_core::codec::Message;
use farcall_core::schema::QName;
use farcall_core::value::Value;
use farcall_core::{Code, Error, Fault, FaultCode, Outcome, Verdict};

use super::Class;
use crate::soap::de::Decoder;
use crate::soap::mapping::{Mapping, Shape};
use crate::xml::{self, Content, Reader, Result};

/// Reads the Fault that `reader` has entered in `text`.
pub(in crate::soap) fn read(
    text: &str,
    reader: &mut Reader<'_>,
    message: &Message<'_>,
) -> Result<Error> {
    let (mut codes, mut reason) = (Vec::new(), String::new());
    let mut fault = Fault::new(QName::default());
    while let Some(local) = reader.child()? {
        match &*local.to_ascii_lowercase() {
            "faultcode" => codes.insert(0, reader.qname()?),
            "code" => read_codes(reader, &mut codes)?,
            "faultstring" | "reason" => reason = read_reason(reader)?,
            "faultactor" | "role" => {
                fault.actor =
                    Some(reader.text()?.trim_ascii().into()).filter(|it: &String| !it.is_empty());
            }
            "detail" => fault.detail = read_detail(text, reader, message)?,
            _ => reader.skip()?,
        }
    }
    let mut codes = codes.into_iter();
    fault.code = FaultCode::Name(codes.next().unwrap_or_default());
    fault.subcodes = codes.collect();
    let verdict = match Class::of_code(&fault.code) {
        // The standard has both raised before anything in the message is acted on.
        Some(Class::VersionMismatch | Class::MustUnderstand) => {
            Verdict { code: Code::Incompatible, outcome: Outcome::NotRun }
        }
        _ => Verdict { code: Code::Application, outcome: Outcome::Unknown },
    };
    Ok(Error::remote(verdict, reason).with_fault(fault))
}

/// Enters the detail of the Fault that `reader` has entered.
pub(in crate::soap) fn enter_detail(reader: &mut Reader<'_>) -> Result<()> {
    while let Some(local) = reader.child()? {
        if local.eq_ignore_ascii_case("detail") {
            return Ok(());
        }
        reader.skip()?;
    }
    Err(xml::Error::new("the fault has no detail"))
}

fn read_codes(reader: &mut Reader<'_>, codes: &mut Vec<QName>) -> Result<()> {
    let depth = reader.depth();
    while reader.depth() >= depth {
        match reader.child()? {
            Some("Value") => codes.push(reader.qname()?),
            Some("Subcode") | None => {}
            Some(_) => reader.skip()?,
        }
    }
    Ok(())
}

/// The text, or of several texts the English one or else the first.
fn read_reason(reader: &mut Reader<'_>) -> Result<String> {
    if let Content::Text(text) = reader.content()? {
        return Ok(text.into());
    }
    let mut texts = Vec::new();
    loop {
        let mut languages = reader.attributes().iter().filter(|it| it.local == "lang");
        let is_other = !languages.any(|language| language.value.starts_with("en"));
        texts.push((is_other, reader.text()?));
        if reader.child()?.is_none() {
            let best = texts.into_iter().min_by_key(|(is_other, _)| *is_other);
            return Ok(best.unwrap_or_default().1.into());
        }
    }
}

/// What is no value, such as text mixed with markup, is kept as its XML: the fault must be heard.
fn read_detail(
    text: &str,
    reader: &mut Reader<'_>,
    message: &Message<'_>,
) -> Result<Option<Value>> {
    // No guard stands over this value, and each of its levels takes stack.
    let bounded = reader.within(message.limits.nesting());
    let (mut decoder, start) =
        (Decoder::new(bounded, Mapping::of(message.schema)), reader.position());
    reader.skip()?;
    let value = decoder.element(&Shape::Any).and_then(|found| decoder.read(PhantomData, found));
    Ok(match value {
        Ok(Value::Null) => None,
        Ok(Value::String(blank)) if blank.trim_ascii().is_empty() => None,
        Ok(value) => Some(value),
        Err(_) => text[start..reader.position()].rsplit_once("</").map(|(xml, _)| xml.into()),
    })
}
