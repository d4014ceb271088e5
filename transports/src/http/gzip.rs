//! The one content coding that is spoken.

use std::io::{Read, Write};

use bytes::Bytes;
use farcall_core::Error;
use flate2::Compression;
use flate2::bufread::MultiGzDecoder;
use flate2::write::GzEncoder;
use http::HeaderValue;

pub(super) const GZIP: HeaderValue = HeaderValue::from_static("gzip");

/// Whether an `Accept-Encoding` asks for gzip.
pub(super) fn is_accepted(codings: &HeaderValue) -> bool {
    codings.to_str().unwrap_or_default().split(',').any(|element| {
        let (coding, weight) = element.split_once(';').unwrap_or((element, ""));
        let refused = weight.split_once('=').is_some_and(|(_, q)| q.trim().parse() == Ok(0.0));
        is_gzip(coding.trim()) && !refused
    })
}

fn is_gzip(coding: &str) -> bool {
    coding.eq_ignore_ascii_case("gzip") || coding.eq_ignore_ascii_case("x-gzip")
}

pub(super) fn compress(body: &[u8]) -> Bytes {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(body).and_then(|()| encoder.finish()).expect("a Vec takes any write").into()
}

/// Undoes a `Content-Encoding`. It stops as soon as `check_size` refuses the result, and
/// `invalid` makes the error for a body that cannot be read.
pub(super) fn decode(
    coding: Option<&HeaderValue>,
    body: Bytes,
    check_size: impl Fn(usize) -> Result<(), Error>,
    invalid: impl Fn(String) -> Error,
) -> Result<Bytes, Error> {
    const STEP: u64 = 64 << 10;
    // Old servers put a charset or "none" here, so only real codings count.
    const UNSPOKEN: [&str; 4] = ["br", "compress", "deflate", "zstd"];
    let coding = coding.and_then(|coding| coding.to_str().ok()).filter(|_| !body.is_empty());
    let Some(coding) = coding else { return Ok(body) };
    if UNSPOKEN.iter().any(|unspoken| coding.eq_ignore_ascii_case(unspoken)) {
        return Err(invalid(format!("the body is in {coding}, and only gzip is read")));
    }
    if !is_gzip(coding) {
        return Ok(body);
    }
    let (mut decoder, mut plain) = (MultiGzDecoder::new(&*body), Vec::new());
    loop {
        match decoder.by_ref().take(STEP).read_to_end(&mut plain) {
            Ok(0) => return Ok(plain.into()),
            Ok(_) => check_size(plain.len())?,
            Err(error) => return Err(invalid(format!("the body is not valid gzip: {error}"))),
        }
    }
}
