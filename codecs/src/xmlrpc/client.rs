//! Telling a result from a fault.

use std::borrow::Cow;

use farcall_core::codec::Envelope;
use farcall_core::{Error, Limits, Response};
use serde::de::IgnoredAny;

use super::document::{self, Fault};
use super::parser::Parser;
use super::{NUMBERS, XmlRpc};
use crate::numbered::fault;
use crate::numbered::own_error::{Candidate, quoted};
use crate::xml;

/// Turns the body into UTF-8, and gives its fault if it has one.
pub(super) fn open_reply(response: &mut Response, limits: &Limits) -> Result<(), Error> {
    let content_type = response.content_type.as_deref().unwrap_or_default();
    let text = xml::to_utf8(&mut response.body, content_type);
    match text.and_then(|text| document::read_outcome(&mut Parser::new(text, limits))) {
        Ok(None) => Ok(()),
        Ok(Some(Fault { code, text })) => {
            Err(fault::received(farcall_core::Fault::new(code), text))
        }
        Err(cause) => Err(response.unexpected(XmlRpc.name()).with_source(cause)),
    }
}

pub(super) fn is_json(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}

/// The JSON that a `faultString` stands for: itself, or else a string.
pub(super) fn json_in(text: &str) -> Cow<'_, str> {
    if is_json(text) { text.into() } else { quoted(text).into() }
}

pub(super) fn as_candidate<'a>(Fault { code, text }: &'a Fault, json: &'a str) -> Candidate<'a> {
    // Every fault has a text, so only the code can say that it is a whole error.
    Candidate { code, text, data: Some(json), data_is_whole: *code == NUMBERS.application.into() }
}
