//! `system.multicall`, on a server and on a client.

use std::sync::{Arc, LazyLock};

use bytes::Bytes;
use farcall_core::codec::Envelope;
use farcall_core::router::{Answer, Router};
use farcall_core::schema::Type;
use farcall_core::{BoxError, Code, Error, Limits, Request, Response, Route};
use memchr::memmem;

use super::document::{self, AFTER_NAME, ARRAY, CALL, FAULT, RESULT, STRUCT, write_member};
use super::parser::{Head, Parser};
use super::{XmlRpc, client, server};
use crate::numbered::batch::Protocol;
use crate::numbered::replies::Replies;
use crate::xml;

pub(super) const NAME: &str = "system.multicall";

/// Runs the calls one after another, since a later one may build on an earlier.
pub(super) fn serve(mut batch: Request, router: &Router) -> Answer {
    let router = router.clone();
    Answer::new(async move {
        let (body, limits) = (std::mem::take(&mut batch.body), router.limits());
        let calls = split_calls(str::from_utf8(&body)?, limits).map_err(invalid)?;
        limits.check_batch(calls.len())?;
        let mut replies = Replies::begin(&mut batch, limits);
        replies.body.extend([RESULT.start, ARRAY.start].concat());
        for call in calls {
            let reply = match read_call(call, limits) {
                Ok((name, params)) => {
                    let params = params.map_or_else(
                        || ARRAY.around(b"").into(),
                        |params| body.slice_ref(params.as_bytes()),
                    );
                    server::start(&name, batch.with_body(params), &router).await
                }
                Err(cause) => Err(invalid(cause)),
            };
            let reply = server::respond(replies.admit(reply)).body;
            match (RESULT.strip(&reply), FAULT.strip(&reply)) {
                (Some(value), _) => ARRAY.write(&mut replies.body, |out| out.extend(value)),
                (_, Some(fault)) => replies.body.extend_from_slice(fault),
                _ => return Err(Error::internal("a layer has rewritten a reply in a multicall")),
            }
        }
        replies.body.extend([ARRAY.end, RESULT.end].concat());
        Ok(replies.finish())
    })
}

fn invalid(cause: xml::Error) -> Error {
    Error::not_run(Code::InvalidArgument, format!("cannot read a call of {NAME}: {cause}"))
}

/// The items of an array, each a whole `<value>`. Reading stops at the first one beyond `most`.
fn raw_items<'a>(
    parser: &mut Parser<'a>,
    head: Head<'_>,
    most: usize,
) -> xml::Result<Vec<&'a str>> {
    let Head::Array(mut items) = head else { return Err(xml::Error::new("expected an array")) };
    let mut raw = Vec::new();
    while raw.len() <= most && parser.next_item(&mut items)? {
        raw.push(parser.raw_value()?);
    }
    Ok(raw)
}

/// A parser just inside the `<value>` that `raw` is.
fn inside<'a>(raw: &'a str, limits: &Limits) -> xml::Result<Parser<'a>> {
    let mut parser = Parser::new(raw, limits);
    parser.reader.root().map(|_| parser)
}

/// The whole document is read before any call runs.
fn split_calls<'a>(text: &'a str, limits: &Limits) -> xml::Result<Vec<&'a str>> {
    let mut parser = Parser::new(text, limits);
    let mut params = document::open_params(&mut parser)?;
    let head =
        if parser.next_item(&mut params)? { parser.head()? } else { return Err(one_array()) };
    let calls = raw_items(&mut parser, head, limits.batch())?;
    if calls.len() > limits.batch() {
        return Ok(calls);
    }
    if parser.next_item(&mut params)? { Err(one_array()) } else { parser.finish().map(|()| calls) }
}

fn one_array() -> xml::Error {
    xml::Error::new("it takes one array")
}

/// The method's name, and the array of its arguments.
fn read_call<'a>(call: &'a str, limits: &Limits) -> xml::Result<(String, Option<&'a str>)> {
    let mut parser = inside(call, limits)?;
    let Head::Struct(mut members) = parser.head()? else {
        return Err(xml::Error::new("it is not a struct"));
    };
    let (mut name, mut params) = (None, None);
    while let Some(member) = parser.next_member(&mut members)? {
        match &*member {
            "methodName" if name.is_none() => name = Some(parser.string()?),
            "params" if params.is_none() => params = Some(parser.raw_value()?),
            other => {
                return Err(xml::Error::new(format_args!(
                    "unexpected member {}",
                    xml::quoted(other)
                )));
            }
        }
    }
    match name.as_deref().map(str::trim_ascii) {
        None => Err(xml::Error::new("it has no methodName")),
        Some(NAME) => Err(xml::Error::new("a multicall cannot hold another")),
        Some(name) => Ok((name.into(), params)),
    }
}

impl Protocol for XmlRpc {
    fn route(&self) -> &'static Arc<Route> {
        static ROUTE: LazyLock<Arc<Route>> =
            LazyLock::new(|| Arc::new(Route::new("", XmlRpc.content_type())));
        &ROUTE
    }

    fn can_join(&self, body: &[u8]) -> bool {
        CALL.strip(body).is_some_and(|call| !call.starts_with(NAME.as_bytes()))
    }

    fn join(&self, calls: &[Request]) -> Result<Bytes, BoxError> {
        let mut out = [CALL.start, NAME.as_bytes(), AFTER_NAME, b"<param>", ARRAY.start].concat();
        for call in calls {
            let call = CALL.strip(&call.body).ok_or("it is not a call")?;
            let name_end = memmem::find(call, AFTER_NAME).ok_or("a call has no parameters")?;
            // We wrote it, so these can only be tags.
            let params = str::from_utf8(&call[name_end + AFTER_NAME.len()..])?;
            let values = params.split("<param>").filter_map(|p| p.strip_suffix("</param>"));
            STRUCT.write(&mut out, |out| {
                let name = [b"<value><string>", &call[..name_end], b"</string></value>"];
                write_member(out, "methodName", |out| out.extend(name.concat()));
                let values = |out: &mut Vec<u8>| out.extend(values.flat_map(str::bytes));
                write_member(out, "params", |out| ARRAY.write(out, values));
            });
        }
        out.extend([ARRAY.end, b"</param>", CALL.end].concat());
        Ok(out.into())
    }

    fn split(&self, calls: &[Request], reply: &mut Response) -> Result<Vec<Bytes>, Error> {
        // Each call applies its client's own limit of nesting.
        let limits = Limits::default().with_nesting(u16::MAX);
        client::open_reply(reply, &limits)?;
        let parts = split_results(calls, str::from_utf8(&reply.body)?, &limits);
        parts.map_err(|cause| reply.unexpected(NAME).with_source(cause))
    }
}

/// One item of a multicall's result.
enum Entry<'a> {
    Fault,
    /// An array of this one value, as the convention asks.
    Wrapped(&'a str),
    Other,
}

fn split_results(calls: &[Request], text: &str, limits: &Limits) -> xml::Result<Vec<Bytes>> {
    let mut parser = Parser::new(text, limits);
    let head = document::open_result(&mut parser)?;
    let raw = raw_items(&mut parser, head, calls.len())?;
    if raw.len() != calls.len() {
        return Err(xml::Error::new(format_args!("expected {} results", calls.len())));
    }
    parser.finish()?;
    let entries = raw.iter().map(|raw| read_entry(raw, limits)).collect::<xml::Result<Vec<_>>>()?;
    // supervisord wraps no result. One that cannot be wrapped shows that for all.
    let are_wrapped = entries.iter().zip(calls).all(|(entry, call)| match entry {
        Entry::Fault => true,
        Entry::Wrapped(value) => !(returns_a_list(call) && is_struct(value, limits)),
        Entry::Other => false,
    });
    let document = |(entry, raw): (Entry<'_>, &str)| match entry {
        Entry::Fault => FAULT.around(raw.as_bytes()),
        Entry::Wrapped(value) if are_wrapped => RESULT.around(value.as_bytes()),
        _ => RESULT.around(raw.as_bytes()),
    };
    Ok(entries.into_iter().zip(raw).map(document).map(Bytes::from).collect())
}

fn read_entry<'a>(raw: &'a str, limits: &Limits) -> xml::Result<Entry<'a>> {
    let mut parser = inside(raw, limits)?;
    Ok(match parser.head()? {
        head @ Head::Array(_) => match raw_items(&mut parser, head, 1)?[..] {
            [value] => Entry::Wrapped(value),
            _ => Entry::Other,
        },
        head => {
            document::read_fault_struct(&mut parser, head)?.map_or(Entry::Other, |_| Entry::Fault)
        }
    })
}

fn returns_a_list(Request { route, .. }: &Request) -> bool {
    let result = route.schema().zip(route.method());
    result.is_some_and(|(schema, method)| matches!(schema[method.result], Type::List(_)))
}

fn is_struct(raw: &str, limits: &Limits) -> bool {
    matches!(inside(raw, limits).and_then(|mut parser| parser.head()), Ok(Head::Struct(_)))
}
