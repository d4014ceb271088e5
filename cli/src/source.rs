//! Where schemas come from: a running server, a WSDL, or saved JSON.

use std::io;

use farcall::schema::{Schema, did_you_mean};
use farcall::{Bytes, Request, Route, http, reflection};
use farcall_wsdl::read::{Import, Importer};

use crate::Failure;
use crate::connection::Connection;

#[derive(Clone)]
pub(crate) struct Map {
    url: String,
    file: String,
}

/// A URL may hold `=` itself, as in `?xsd=1`.
pub(crate) fn parse_map(text: &str) -> Result<Map, &'static str> {
    let (url, file) = text.rsplit_once('=').ok_or("a map is written URL=FILE")?;
    Ok(Map { url: url.into(), file: file.into() })
}

pub(crate) struct Sources<'a> {
    pub(crate) connection: &'a Connection,
    pub(crate) maps: &'a [Map],
}

impl Sources<'_> {
    /// The services at an address, in a WSDL, or in what `describe --json` saved.
    pub(crate) fn services(&self, source: &str) -> Result<Vec<Schema>, Failure> {
        if !source.contains("://") {
            let saved = crate::json::decode(&read(source)?)
                .ok()
                .filter(|text| text.trim_start().starts_with('{'));
            return match saved {
                Some(json) => reflection::from_json(json.as_bytes())
                    .map_err(|error| Failure::usage(format_args!("{source}: {}", error.message()))),
                None => Ok(self.wsdl(source)?.services),
            };
        }
        if names_a_wsdl(source) {
            return Ok(self.wsdl(source)?.services);
        }
        let client = self.connection.client(source)?;
        Ok(self.connection.wait(reflection::fetch(&client))?)
    }

    /// The WSDL in a file, or at a URL.
    pub(crate) fn wsdl(&self, source: &str) -> Result<Import, Failure> {
        let mut unanswered = false;
        let importer = self
            .maps
            .iter()
            .fold(Importer::new(), |importer, map| importer.map(&map.url, &map.file));
        let import = if source.contains("://") {
            let fetch = |url: &str| self.fetch(url, source).inspect_err(|_| unanswered = true);
            importer.fetch(fetch).url(source)
        } else {
            importer.file(source)
        };
        import.map_err(|error| {
            if unanswered { Failure::NoAnswer(error.to_string()) } else { Failure::usage(error) }
        })
    }

    fn fetch(&self, url: &str, entry: &str) -> io::Result<Vec<u8>> {
        // A WSDL can import from any host, and only the one that the user named gets credentials.
        let client = if origin(url).eq_ignore_ascii_case(origin(entry)) {
            self.connection.client(url)
        } else {
            self.connection.anonymous_client(url, http::Options::default())
        };
        let client = client.map_err(|_| io::Error::other("it is not a URL that can be fetched"))?;
        let mut request = Request::new(Route::default().into(), Bytes::new());
        request.context = client.context().clone();
        request.context.limit_timeout(tokio::time::Instant::now(), client.limits().unary_timeout());
        let response = self.connection.wait(async { client.transport().send(request).await });
        let response = response.map_err(|error| io::Error::other(error.message().to_owned()))?;
        match response.http_status {
            Some(200) | None => Ok(response.body.into()),
            Some(_) => Err(io::Error::other(
                response.unexpected("a WSDL or a schema").message().to_owned(),
            )),
        }
    }
}

/// The scheme, the host and the port.
fn origin(url: &str) -> &str {
    let after_scheme = url.find("://").map_or(0, |at| at + 3);
    &url[..url[after_scheme..].find(['/', '?', '#']).map_or(url.len(), |at| after_scheme + at)]
}

/// Whether a URL is that of a document, and not of a server to ask.
fn names_a_wsdl(url: &str) -> bool {
    let rest = url[origin(url).len()..].to_ascii_lowercase();
    url.starts_with("http") && (rest.contains("wsdl") || rest.ends_with(".xml"))
}

pub(crate) fn read(path: &str) -> Result<Vec<u8>, Failure> {
    std::fs::read(path).map_err(|error| Failure::usage(format_args!("cannot read {path}: {error}")))
}

/// The service that has `method`, and the method's place in it. The name may be `add`, `Shop.add`
/// or `Shop/add`.
pub(crate) fn find_method(
    mut services: Vec<Schema>,
    name: &str,
) -> Result<(Schema, usize), Failure> {
    let mut found = Vec::new();
    let mut names = Vec::new();
    for (place, service) in services.iter().enumerate() {
        for (index, method) in service.methods.iter().enumerate() {
            let whole = format!("{}.{}", service.name, method.name);
            if [&method.name, &method.full_name, &whole, &service.target(method)]
                .iter()
                .any(|it| *it == name)
            {
                found.push((place, index, whole.clone()));
            }
            names.extend([method.name.clone(), whole]);
        }
    }
    match &found[..] {
        [(place, index, _)] => Ok((services.swap_remove(*place), *index)),
        [] => {
            let hint = did_you_mean(name, names.iter().map(String::as_str));
            Err(Failure::usage(format_args!("there is no method {name:?}{hint}")))
        }
        several => {
            let choices: Vec<_> = several.iter().map(|(_, _, whole)| &**whole).collect();
            Err(Failure::usage(format_args!(
                "several services have {name:?}: name one of {}",
                choices.join(", ")
            )))
        }
    }
}
