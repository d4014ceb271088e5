//! The fast path: a scalar, or a member that holds one, in the plain form that programs write.
//!
//! These are most of a message. Each function takes whole elements and gives what the general
//! reader would, or gives `None`.

use super::scalar::{Scalar, Tag};
use crate::xml::is_space;

/// Gives the member's name and value, and the text after it.
#[inline]
pub(super) fn member(text: &str) -> Option<((&str, Scalar<'_>), &str)> {
    let (name, rest) = content(after(after(text, "<member>")?, "<name>")?, "</name>")?;
    let (value, rest) = value(rest)?;
    Some(((name, value), after(rest, "</member>")?))
}

/// Gives the value and the text after it.
#[inline]
pub(super) fn value(text: &str) -> Option<(Scalar<'_>, &str)> {
    let rest = after(after(text, "<value>")?, "<")?;
    // Written out, so that each comparison is with a constant.
    macro_rules! first_of {
        ($($name:literal => $tag:ident,)*) => {
            $(if let Some(rest) = rest.strip_prefix(concat!($name, ">")) {
                (Tag::$tag, content(rest, concat!("</", $name, ">"))?)
            } else)* { return None }
        };
    }
    let (tag, (text, rest)) = first_of! {
        "string" => String,
        "int" => Int,
        "double" => Double,
        "boolean" => Boolean,
        "i4" => Int,
        "i8" => Int,
    };
    Some((Scalar { tag, text: text.into() }, after(rest, "</value>")?))
}

/// What follows `markup`, if only white space is before it.
#[inline(always)]
fn after<'a>(text: &'a str, markup: &str) -> Option<&'a str> {
    text.strip_prefix(markup)
        .or_else(|| text[text.bytes().position(|byte| !is_space(byte))?..].strip_prefix(markup))
}

/// Text with nothing to resolve, and what follows its end tag.
#[inline(always)]
fn content<'a>(text: &'a str, end_tag: &str) -> Option<(&'a str, &'a str)> {
    let (content, rest) = text.split_at(memchr::memchr3(b'<', b'&', b'\r', text.as_bytes())?);
    Some((content, rest.strip_prefix(end_tag)?))
}
