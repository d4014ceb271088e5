//! MTOM: an envelope whose bytes travel beside it, as the parts of an XOP package.

mod mime;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use farcall_core::Limits;
use farcall_core::codec::{media_type, parameter};
use percent_encoding::percent_decode_str;
use uuid::Uuid;

use self::mime::{MOST_PARTS, Part};
use crate::soap::envelope;
use crate::xml::{self, Error, Reader, Result, quoted};

const XOP: &str = "http://www.w3.org/2004/08/xop/include";
const XOP_TYPE: &str = "application/xop+xml";

/// An extension that has a SOAP call sent as MTOM: bytes in its Body go as binary MIME parts, and
/// not as base64. Other codecs ignore it.
///
/// Nothing is needed to read MTOM, and a server answers in it when it is asked in it.
#[derive(Clone, Copy, Debug)]
pub struct Mtom;

/// The bytes that an encoder has left out of one envelope.
#[derive(Clone, Default)]
pub(in crate::soap) struct Parts(Arc<Mutex<Vec<Vec<u8>>>>);

impl Parts {
    /// Writes the content of an element that holds `bytes`.
    pub(in crate::soap) fn attach(&self, out: &mut Vec<u8>, bytes: &[u8]) {
        let mut parts = self.lock();
        // The envelope is a part too.
        if bytes.is_empty() || parts.len() + 1 == MOST_PARTS {
            return xml::write_base64(out, bytes);
        }
        let href = format!("cid:{}@farcall", parts.len());
        out.extend(format!("<xop:Include xmlns:xop=\"{XOP}\" href=\"{href}\"/>").bytes());
        parts.push(bytes.to_vec());
    }

    /// The package around `envelope`, which alone would have `plain_type`, and its content type.
    pub(super) fn pack(&self, envelope: &[u8], plain_type: &str) -> (Vec<u8>, String) {
        const ROOM_FOR_A_HEAD: usize = 256;
        // Nobody can foresee it, so no content holds it.
        let boundary = Uuid::new_v4().simple().to_string();
        let action = parameter(plain_type, "action").map(|action| format!("; action=\"{action}\""));
        let action = action.unwrap_or_default();
        let inner_type = [media_type(plain_type), &action.replace('"', "\\\"")].concat();
        let root_type = format!("{XOP_TYPE}; charset=utf-8; type=\"{inner_type}\"");

        let parts = self.lock();
        let bytes: usize = parts.iter().map(|part| part.len() + ROOM_FOR_A_HEAD).sum();
        let mut out = Vec::with_capacity(envelope.len() + 2 * ROOM_FOR_A_HEAD + bytes);
        mime::write_part(&mut out, &boundary, "root@farcall", &root_type, envelope);
        for (index, part) in parts.iter().enumerate() {
            let id = format!("{index}@farcall");
            mime::write_part(&mut out, &boundary, &id, "application/octet-stream", part);
        }
        mime::write_end(&mut out, &boundary);
        // The standard has the action in `start-info`, and WCF beside it.
        let content_type = format!(
            "multipart/related; type=\"{XOP_TYPE}\"; boundary=\"{boundary}\"; \
             start=\"<root@farcall>\"; start-info=\"{inner_type}\"{action}"
        );
        (out, content_type)
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Vec<u8>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Whether a message is MTOM, and not just in MIME parts.
#[inline]
pub(super) fn is_package(content_type: &str) -> bool {
    envelope::is_multipart(content_type)
        && parameter(content_type, "type").is_some_and(|root| root.eq_ignore_ascii_case(XOP_TYPE))
}

/// The SOAP 1.2 action of a package, where the standard has it.
pub(in crate::soap) fn action_of_package(content_type: &str) -> Option<String> {
    let inner_type = parameter(content_type, "start-info")?.replace('\\', "");
    parameter(&inner_type, "action").map(str::to_owned)
}

/// Turns `body` into a plain envelope in UTF-8, and gives its text.
///
/// `check_size` is asked about the envelope together with each part, as often as that is included.
#[inline]
pub(in crate::soap) fn unpack<'a>(
    body: &'a mut Bytes,
    content_type: &str,
    limits: &Limits,
    check_size: impl Fn(usize) -> Result<(), farcall_core::Error>,
) -> Result<&'a str> {
    if !envelope::is_multipart(content_type) {
        return xml::to_utf8(body, content_type);
    }
    *body = reassemble(body, content_type, limits, &check_size)?.into();
    str::from_utf8(body).map_err(Error::new)
}

fn reassemble(
    package: &Bytes,
    content_type: &str,
    limits: &Limits,
    check_size: &dyn Fn(usize) -> Result<(), farcall_core::Error>,
) -> Result<Vec<u8>> {
    let mut parts = mime::read(package, content_type)?;
    let root = match parameter(content_type, "start").map(mime::bare_id) {
        Some(start) => parts.iter().position(|part| part.id == start),
        None => (!parts.is_empty()).then_some(0),
    };
    let root = root.ok_or_else(|| Error::new("the MIME part with the envelope is missing"))?;
    let mut root = parts.remove(root);
    let text = xml::to_utf8(&mut root.content, &root.content_type)?;
    let includes = resolve(find_includes(text, limits)?, &parts)?;

    let included = includes.iter().map(|(_, part)| part.content.len());
    let size = included.fold(text.len(), usize::saturating_add);
    check_size(size).map_err(|error| Error::over_a_limit(error.message()))?;
    let (mut out, mut copied) = (Vec::with_capacity(size + size / 3), 0);
    for (Include { start, end, .. }, part) in includes {
        out.extend_from_slice(&text.as_bytes()[copied..start]);
        xml::write_base64(&mut out, &part.content);
        copied = end;
    }
    out.extend_from_slice(&text.as_bytes()[copied..]);
    Ok(out)
}

/// An `xop:Include`, and where it is in the envelope.
struct Include {
    start: usize,
    end: usize,
    href: String,
}

fn find_includes(text: &str, limits: &Limits) -> Result<Vec<Include>> {
    let (mut reader, mut includes) = (Reader::new(text, limits), Vec::new());
    reader.root()?;
    let mut is_first_child = true;
    while reader.depth() > 0 {
        let (start, (text, child)) = (reader.position(), reader.step()?);
        if child != Some("Include") || reader.namespace() != Some(XOP) {
            is_first_child = child.is_some();
            continue;
        }
        let href = reader.attribute("", "href").unwrap_or_default().trim_ascii().to_owned();
        reader.skip()?;
        includes.push(Include { start, end: reader.position(), href });
        let is_blank = text.trim_ascii().is_empty();
        if !std::mem::take(&mut is_first_child) || !is_blank || reader.leave().is_err() {
            return Err(Error::new("an xop:Include must be all that its element holds"));
        }
    }
    Ok(includes)
}

/// Only a part of the same message can be included, and each part must be.
fn resolve(includes: Vec<Include>, parts: &[Part]) -> Result<Vec<(Include, &Part)>> {
    let mut unused = HashMap::new();
    if let Some(twin) = parts.iter().find_map(|part| unused.insert(part.id.as_bytes(), part)) {
        let id = quoted(&twin.id);
        return Err(Error::new(format_args!("two MIME parts have the Content-ID {id}")));
    }
    let all = unused.clone();
    let resolved = includes.into_iter().map(|include| {
        let url = include.href.split_once(':').filter(|url| url.0.eq_ignore_ascii_case("cid"));
        // RFC 2392 has the URL escaped and the id not, but some senders escape both.
        let part = url.and_then(|(_, id)| {
            all.get(&*percent_decode_str(id).collect::<Vec<_>>()).or(all.get(id.as_bytes()))
        });
        let part = *part.ok_or_else(|| {
            Error::new(format_args!("no MIME part of the message is {}", quoted(&include.href)))
        })?;
        unused.remove(part.id.as_bytes());
        Ok((include, part))
    });
    let resolved = resolved.collect::<Result<_>>()?;
    match parts.iter().find(|part| unused.contains_key(part.id.as_bytes())) {
        None => Ok(resolved),
        Some(part) => Err(Error::new(format_args!(
            "no xop:Include names the MIME part {}, and only MTOM's attachments are read",
            quoted(&part.id)
        ))),
    }
}
