//! Answering `GET /Shop?wsdl`.

use farcall_codecs::Soap;
use farcall_core::codec::{Codec, Envelope};
use farcall_core::router::{Answer, Router};
use farcall_core::{Code, Error, Request, Response};

use crate::address::public_address;
use crate::embedded;
use crate::write::with_ports;

/// Answers a request for the WSDL of a service, once the router's layers have let it through.
///
/// A `Server` has one. Give it to a router of your own with
/// [`RouterBuilder::envelope`](farcall_core::router::RouterBuilder::envelope).
#[derive(Clone, Copy, Debug)]
pub struct Publisher;

/// The path of a target that asks for a WSDL, and which of its documents is wanted: `?wsdl=2` is an
/// import. .NET's tools ask for `singleWsdl`.
fn wanted(target: &str) -> Option<(&str, usize)> {
    let (path, query) = target.rsplit_once('?')?;
    let is_wsdl =
        |name: &str| ["wsdl", "singleWsdl"].iter().any(|it| it.eq_ignore_ascii_case(name));
    let mut parameters = query.split('&').map(|it| it.split_once('=').unwrap_or((it, "")));
    let (_, index) = parameters.find(|(name, _)| is_wsdl(name))?;
    Some((path, if index.is_empty() { 0 } else { index.parse().ok()? }))
}

fn versions(router: &Router) -> Vec<Soap> {
    Soap::ALL.iter().copied().filter(|version| router.has_codec(version.name())).collect()
}

impl Envelope for Publisher {
    fn name(&self) -> &'static str {
        "wsdl"
    }

    fn content_type(&self) -> &'static str {
        ""
    }

    fn recognises(&self, request: &Request, router: &Router) -> bool {
        request.body.is_empty()
            && wanted(&request.route.target).is_some()
            && !versions(router).is_empty()
    }

    fn serve(&self, request: Request, router: &Router) -> Answer {
        let (path, index) = wanted(&request.route.target).unwrap_or_default();
        let path = path.to_owned();
        let (address, router) = (public_address(&request.context, &path), router.clone());
        let permission = router.permit_description(request);
        Answer::new(async move {
            let permitted = permission.await?;
            if permitted.failure.is_some() {
                return Ok(permitted);
            }
            let mut response = Response::new(document(&router, &path, index, &address?)?);
            response.content_type = Some("text/xml; charset=utf-8".into());
            response.metadata = permitted.metadata;
            // The address is the caller's word, so a shared cache must not hand it to others.
            response.metadata.insert("cache-control", "private")?;
            Ok(response)
        })
    }
}

fn document(router: &Router, path: &str, index: usize, address: &str) -> Result<String, Error> {
    let why = match router.scope(path).map_or(&[][..], |scope| scope.schemas()) {
        [schema] if !schema.xml.imported && index == 0 => {
            return Ok(with_ports(schema, address, &versions(router)));
        }
        [schema] => match embedded::document(schema, index, address) {
            Some(original) => return Ok(original),
            None => format!("{} holds no such document of its WSDL", schema.name),
        },
        [] => format!("there is no service at {:.200}", format!("{path:?}")),
        several => {
            let paths: Vec<_> = several.iter().map(|it| format!("/{}?wsdl", it.name)).collect();
            format!("each service has a WSDL of its own: {}", paths.join(", "))
        }
    };
    Err(Error::not_run(Code::UnknownMethod, why))
}
