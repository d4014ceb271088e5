//! Routes, requests and replies as the payloads of frames.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use farcall_core::{Code, Error, Metadata, Outcome, Request, Response, Route, Verdict};
use tokio::time::Instant;

use super::frame::{CHUNK_BYTES, Frame, Header, flag, kind, put_field, violation};
use super::outbox::Outbox;
use crate::records::{read_failure, write_failure};

/// How many routes a connection can have bound at once.
pub(super) const MAX_ROUTES: usize = 1024;
const MAX_ROUTE_BYTES: usize = 4096;
const MAX_METADATA_BYTES: usize = u16::MAX as usize;
const MAX_FAILURE_BYTES: usize = 64 << 10;

/// The body of a message, or the length of one that follows in `PART` frames.
pub(super) enum Body {
    Here(Bytes),
    Follows(usize),
}

impl Body {
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Here(body) => body.len(),
            Self::Follows(len) => *len,
        }
    }
}

pub(super) fn write_bind(outbox: &mut Outbox, slot: u16, route: &Route) -> Result<(), Error> {
    let mut fields = Vec::new();
    fields.extend(route.fingerprint.iter().flat_map(|fingerprint| fingerprint.to_le_bytes()));
    for text in [&route.target, &route.content_type].into_iter().chain(&route.action) {
        put_field(&mut fields, text);
    }
    if fields.len() > MAX_ROUTE_BYTES {
        return Err(Error::not_run(
            Code::TooLarge,
            "the name or the action of the method is too long",
        ));
    }
    let header = Header { route: slot, ..Header::new(kind::BIND, 0) }
        .with_flag(flag::FINGERPRINT, route.fingerprint.is_some())
        .with_flag(flag::ACTION, route.action.is_some());
    outbox.push(header, &fields, Bytes::new());
    Ok(())
}

pub(super) fn read_bind(mut frame: Frame) -> io::Result<Route> {
    if frame.payload.len() > MAX_ROUTE_BYTES || usize::from(frame.header.route) >= MAX_ROUTES {
        return Err(violation("a route beyond the limits"));
    }
    let fingerprint = frame.header.has(flag::FINGERPRINT).then(|| frame.u64()).transpose()?;
    let mut route = Route::new(frame.text()?, frame.text()?);
    route.action = frame.header.has(flag::ACTION).then(|| frame.text()).transpose()?;
    route.fingerprint = fingerprint;
    Ok(route)
}

/// `header` has the kind, the id, the route and the flags of a one-way call and of a stream.
#[inline]
pub(super) fn write_call(
    outbox: &mut Outbox,
    header: Header,
    request: Request,
    now: Instant,
) -> Result<(), Error> {
    // Rounded up, so that it is never zero, which means no deadline.
    let milliseconds = request.context.deadline().map_or(0, |deadline| {
        let left = deadline.saturating_duration_since(now);
        let milliseconds =
            left.as_secs().saturating_mul(1000) + u64::from(left.subsec_millis()) + 1;
        milliseconds.try_into().unwrap_or(u32::MAX)
    });
    write(outbox, header, &milliseconds.to_le_bytes(), request.context.metadata(), request.body)
        .map_err(|error| error.with_outcome(Outcome::NotRun))
}

#[inline]
pub(super) fn read_call(
    mut frame: Frame,
    route: Arc<Route>,
    now: Instant,
) -> io::Result<(Request, Body)> {
    let mut request = Request::new(route, Bytes::new());
    if let milliseconds @ 1.. = frame.u32()? {
        request.context.limit_timeout(now, Duration::from_millis(milliseconds.into()));
    }
    let body = read(frame, request.context.metadata_mut())?;
    Ok((request, body))
}

/// Writes all of `response` but its stream.
#[inline]
pub(super) fn write_reply(
    outbox: &mut Outbox,
    id: u64,
    response: &mut Response,
) -> Result<(), Error> {
    let header = Header::new(kind::REPLY, id)
        .with_flag(flag::CONTENT_TYPE, response.content_type.is_some())
        .with_flag(flag::FAILURE, response.failure.is_some())
        .with_flag(flag::STREAM, response.stream.is_some());
    let mut fields = Vec::new();
    if let Some(content_type) = &response.content_type {
        put_field(&mut fields, &content_type[..content_type.floor_char_boundary(MAX_ROUTE_BYTES)]);
    }
    if let Some(Verdict { code, outcome }) = response.failure {
        put_field(&mut fields, code.name());
        put_field(&mut fields, outcome.name());
    }
    write(outbox, header, &fields, &response.metadata, std::mem::take(&mut response.body))
        .map_err(|error| error.with_outcome(Outcome::Ran))
}

#[inline]
pub(super) fn read_reply(mut frame: Frame) -> io::Result<(Response, Body)> {
    let mut response = Response::default();
    if frame.header.has(flag::CONTENT_TYPE) {
        response.content_type = Some(frame.text()?.into());
    }
    if frame.header.has(flag::FAILURE) {
        response.failure = Some(Verdict::from_names(&frame.text()?, &frame.text()?));
    }
    let body = read(frame, &mut response.metadata)?;
    Ok((response, body))
}

pub(super) fn write_error(outbox: &mut Outbox, id: u64, error: &Error) {
    let mut text = write_failure(error);
    text.truncate(text.floor_char_boundary(MAX_FAILURE_BYTES));
    let (header, text) = (Header::new(kind::ERROR, id), Bytes::from(text));
    // The error matters more than metadata that does not fit.
    if write(outbox, header, &[], error.metadata(), text.clone()).is_err() {
        outbox.push(header, &[], text);
    }
}

pub(super) fn read_error(frame: Frame) -> io::Result<Error> {
    let mut metadata = Metadata::new();
    match read(frame, &mut metadata)? {
        Body::Here(text) => Ok(read_failure(&text).with_metadata(metadata)),
        Body::Follows(_) => Err(violation("an error in parts")),
    }
}

/// Writes what all messages end with: metadata, and a body or its length.
#[inline]
fn write(
    outbox: &mut Outbox,
    header: Header,
    fields: &[u8],
    metadata: &Metadata,
    body: Bytes,
) -> Result<(), Error> {
    let is_large = body.len() > CHUNK_BYTES;
    if metadata.is_empty() && !is_large {
        outbox.push(header, fields, body);
        return Ok(());
    }
    let header =
        header.with_flag(flag::METADATA, !metadata.is_empty()).with_flag(flag::LARGE, is_large);
    let mut fields = fields.to_vec();
    if !metadata.is_empty() {
        put_metadata(&mut fields, metadata)?;
    }
    if is_large {
        fields.extend_from_slice(&(body.len() as u64).to_le_bytes());
        outbox.push(header, &fields, Bytes::new());
        outbox.push_large(header.id, body);
    } else {
        outbox.push(header, &fields, body);
    }
    Ok(())
}

fn put_metadata(fields: &mut Vec<u8>, metadata: &Metadata) -> Result<(), Error> {
    let mut entries = Vec::new();
    for (name, value) in metadata.iter() {
        put_field(&mut entries, name);
        put_field(&mut entries, value);
    }
    if entries.len() > MAX_METADATA_BYTES {
        let message = format!("the metadata is over the fixed limit of {MAX_METADATA_BYTES} bytes");
        return Err(Error::new(Code::TooLarge, message));
    }
    put_field(fields, entries);
    Ok(())
}

#[inline]
fn read(mut frame: Frame, metadata: &mut Metadata) -> io::Result<Body> {
    if frame.header.has(flag::METADATA) {
        let mut entries = Frame { header: frame.header, payload: frame.field()? };
        while !entries.payload.is_empty() {
            let appended = metadata.append(&entries.text()?, entries.field()?);
            appended.map_err(|_| violation("metadata that HTTP could not carry"))?;
        }
    }
    if !frame.header.has(flag::LARGE) {
        return Ok(Body::Here(frame.payload));
    }
    match frame.u64()? {
        0 => Err(violation("a large message of no bytes")),
        len => Ok(Body::Follows(len.try_into().unwrap_or(usize::MAX))),
    }
}
