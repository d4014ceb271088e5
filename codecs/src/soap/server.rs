//! On a server: from an envelope to its method, and from the outcome to the reply.

use std::sync::Arc;

use farcall_core::codec::{Envelope, parameter};
use farcall_core::router::{Answer, Endpoint, Router, Scope, Unchecked};
use farcall_core::schema::{QName, Schema};
use farcall_core::{Code, Context, Error, Fault, Limits, Request, Response, Route};

use super::envelope::{self, Body};
use super::extensions::{self, Manner, RawMessage, addressing, security};
use super::fault::{self, Class};
use super::mapping::{Mapping, unescape_name};
use super::{Soap, encoding, header};
use crate::xml::{self, quoted};

/// The content type chooses who reads the envelope, whose namespace then decides the version.
pub(super) fn recognises(version: Soap, Request { route, body, .. }: &Request) -> bool {
    let media_type = route.media_type();
    let is = |ours: &str| media_type.eq_ignore_ascii_case(ours);
    match version {
        Soap::V11 if is("text/xml") || is("application/xml") => {
            xml::has_root(body, "Envelope")
                || route.action.is_some() && !xml::has_root(body, "methodCall")
        }
        Soap::V12 if is("application/soap+xml") => true,
        _ => {
            envelope::is_multipart(media_type)
                && route.content_type.contains("application/soap+xml") == (version == Soap::V12)
        }
    }
}

/// Why a request gets a fault before any layer sees it.
struct Refusal {
    error: Error,
    not_understood: Vec<QName>,
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self { error, not_understood: Vec::new() }
    }
}

impl From<xml::Error> for Refusal {
    fn from(cause: xml::Error) -> Self {
        Error::not_run(cause.code(), cause.to_string()).into()
    }
}

pub(super) fn serve(labelled: Soap, mut request: Request, router: &Router) -> Answer {
    let (mut version, mut manner) = (labelled, Manner::of(&request.route));
    let endpoint = match admit(&mut version, &mut manner, &mut request, router) {
        Ok(endpoint) => endpoint,
        Err(Refusal { error, not_understood }) => {
            let fault = fault::response(version, &error, &not_understood);
            return Answer::ready(manner.finish(fault, router.limits()));
        }
    };
    let answer = match manner.reply_extensions() {
        Some(extensions) => router.call_with(endpoint, version.name(), request, extensions),
        None => router.call(endpoint, version.name(), request),
    };
    let limits = *router.limits();
    Answer::new(async move {
        let response = match answer.await {
            Ok(response) => labelled_reply(version, response),
            Err(error)
                if error.code() == Code::Incompatible && error.fault() == unchecked().fault() =>
            {
                fault::response(version, &error, &[security::name()])
            }
            // The deployment has turned the envelope's version off.
            Err(error) if error.code() == Code::Incompatible && version != labelled => {
                fault::response(labelled, &refusal(Class::VersionMismatch, error.message()), &[])
            }
            Err(error) => fault::response(version, &error, &[]),
        };
        manner.finish(response, &limits)
    })
}

fn labelled_reply(version: Soap, mut response: Response) -> Response {
    if response.body.is_empty() {
        response.http_status = Some(202);
    } else {
        response.content_type = Some(version.content_type().into());
        response.http_status = response.failure.map(|_| 500).or(response.http_status);
    }
    response
}

fn refusal(class: Class, message: &str) -> Error {
    let fault = Fault::new(class.name(Soap::V12));
    Error::not_run(Code::Incompatible, message.to_owned()).with_fault(fault)
}

/// The refusal of a mandatory `Security` block that no layer has checked.
fn unchecked() -> Error {
    refusal(Class::MustUnderstand, &header::describe_not_understood(&[security::name()]))
}

/// Finds the method, and sets `version` to that of the envelope as soon as it is known.
fn admit<'r>(
    version: &mut Soap,
    manner: &mut Manner,
    Request { route, body, context, .. }: &mut Request,
    router: &'r Router,
) -> Result<&'r Endpoint, Refusal> {
    let limits = router.limits();
    let check_size = |bytes| limits.check_request(bytes);
    let mut text = extensions::unpack(body, &route.content_type, limits, check_size)?;
    let (reader, found) = envelope::enter(text, limits)?;
    *version = found.ok_or_else(|| refusal(Class::VersionMismatch, envelope::UNKNOWN_VERSION))?;
    let mut opened = Body::within(reader, *version)?;
    if let Some(resolved) =
        encoding::resolved(text, &opened, false, (limits, limits.request_bytes()))?
    {
        *body = resolved.into();
        text = str::from_utf8(body).expect("it was made from text");
        opened = Body::open(text, limits)?;
    }
    // SOAP 1.2 part 1, section 5.4.6.
    if let Some(style) = opened.reader.attribute(Soap::V12.namespace(), "encodingStyle")
        && !encoding::is_known(style)
    {
        let message = format!("the encoding {} is not known", quoted(style));
        return Err(refusal(Class::DataEncodingUnknown, &message).into());
    }
    if opened.has_header {
        manner.addressing = addressing::Asked::read(text, opened.reader.position(), limits)?;
    }
    let scope = router.scope(&route.target).ok_or_else(|| {
        let message = format!("there is no service at {}", quoted(&route.target));
        Error::not_run(Code::UnknownMethod, message)
    })?;
    let addressed = manner.addressing.as_ref().and_then(|asked| asked.action());
    let endpoint = find(scope, &opened, route, addressed);
    if opened.has_header {
        // A block that is not understood outranks a Body that is not.
        let services =
            endpoint.as_ref().map_or(scope.schemas(), |it| std::slice::from_ref(it.schema()));
        understand(text, limits, services, context)?;
        if let Some(asked) = &mut manner.addressing {
            asked.admit(endpoint.as_ref().ok().copied())?;
        }
        if let Ok(endpoint) = endpoint {
            let mapping = Arc::clone(Mapping::of(endpoint.schema()));
            context.extensions_mut().insert(header::received(body.clone(), *limits, mapping));
            context.extensions_mut().insert(RawMessage::new(body.clone(), limits));
        }
    }
    Ok(endpoint?)
}

/// Refuses mandatory blocks that are unknown. One of WS-Security is left to the layers.
fn understand(
    text: &str,
    limits: &Limits,
    services: &[Arc<Schema>],
    context: &mut Context,
) -> Result<(), Refusal> {
    let takes = |namespace: &str, local: &str| {
        let is_security = security::is_block(namespace, local);
        if is_security && !services.iter().any(|schema| security::is_read_by(schema)) {
            context.extensions_mut().insert(Unchecked(unchecked));
        }
        is_security || addressing::is_block(namespace, local)
    };
    let mappings: Vec<_> = services.iter().map(|schema| &**Mapping::of(schema)).collect();
    let not_understood = header::not_understood(text, limits, &mappings, takes)?;
    if not_understood.is_empty() {
        return Ok(());
    }
    let message = header::describe_not_understood(&not_understood);
    Err(Refusal { error: refusal(Class::MustUnderstand, &message), not_understood })
}

/// The Body decides, and the action only where the Body is empty or fits several methods.
fn find<'r>(
    scope: &'r Scope,
    body: &Body<'_>,
    route: &Route,
    addressed: Option<&str>,
) -> Result<&'r Endpoint, Error> {
    let unknown = |why: String| Error::not_run(Code::UnknownMethod, why);
    let has_the_action = |endpoint: &&Endpoint| {
        let packaged = extensions::action_of_package(&route.content_type);
        let action = parameter(&route.content_type, "action").or(packaged.as_deref());
        let action = action.or(route.action.as_deref());
        action.is_some_and(|action| !action.is_empty() && action == endpoint.method().xml.action)
            || addressed.is_some_and(|action| {
                action == addressing::request_action(endpoint.schema(), endpoint.method())
            })
    };
    let Some(local) = body.element else {
        let bodiless = || scope.find_element("").iter();
        let found = only(scope.endpoints().iter().filter(has_the_action))
            .or_else(|| only(bodiless().filter(has_the_action)))
            .or_else(|| only(bodiless()));
        return found
            .ok_or_else(|| unknown("the Body is empty, and no one method has the action".into()));
    };
    let namespace = body.reader.namespace();
    let namesakes = match scope.find_element(local) {
        [] => scope.find_element(&unescape_name(local)),
        namesakes => namesakes,
    };
    let is_exact = |endpoint: &Endpoint| match endpoint.schema() {
        schema if schema.xml.imported => {
            let elements = schema.request_elements(endpoint.method());
            elements.iter().any(|element| namespace == Some(&element.namespace))
        }
        schema => namespace == Some(&schema.xml.namespace),
    };
    let has_exact = namesakes.iter().any(is_exact);
    // A caller with no schema names no namespace, or the one that the service's name stands for.
    let fits = |endpoint: &&Endpoint| match namespace {
        Some(namespace) if !has_exact => {
            namespace.is_empty()
                || namespace
                    .strip_prefix("urn:")
                    .is_some_and(|name| name.is_empty() || name == endpoint.schema().name)
        }
        _ => is_exact(endpoint),
    };
    let fitting = || namesakes.iter().filter(fits);
    only(fitting()).or_else(|| only(fitting().filter(has_the_action))).ok_or_else(|| {
        let name = quoted(&QName::new(namespace.unwrap_or_default(), local).to_string());
        unknown(match (fitting().next(), namesakes.first()) {
            (Some(_), _) => format!("several services have {name}: send it to the path of one"),
            (_, Some(other)) => {
                format!("there is no method {name}, but one in {}", other.schema().xml.namespace)
            }
            _ => format!("there is no method {name}"),
        })
    })
}

fn only<T>(mut candidates: impl Iterator<Item = T>) -> Option<T> {
    candidates.next().filter(|_| candidates.next().is_none())
}
