//! The README and the manual, so that their code is compiled as doctests.

#[doc = include_str!("../docs/evolution.md")]
struct Evolution;

#[doc = include_str!("../docs/types.md")]
struct Types;

#[doc = include_str!("../docs/http.md")]
struct Http;

#[doc = include_str!("../docs/tls.md")]
struct Tls;

#[doc = include_str!("../docs/layers.md")]
struct Layers;

#[doc = include_str!("../docs/observability.md")]
struct Observability;

#[doc = include_str!("../docs/blocking.md")]
struct Blocking;

#[doc = include_str!("../docs/json-rpc.md")]
struct JsonRpc;

#[doc = include_str!("../docs/xml-rpc.md")]
struct XmlRpc;

#[doc = include_str!("../docs/soap.md")]
struct Soap;

#[doc = include_str!("../docs/soap-extensions.md")]
struct SoapExtensions;

#[doc = include_str!("../README.md")]
struct Readme;

#[doc = include_str!("../docs/errors.md")]
struct Errors;

#[doc = include_str!("../docs/deadlines.md")]
struct Deadlines;

#[doc = include_str!("../docs/streams.md")]
struct Streams;

#[doc = include_str!("../docs/clients.md")]
struct Clients;

#[doc = include_str!("../docs/servers.md")]
struct Servers;

#[doc = include_str!("../docs/services.md")]
struct Services;

#[cfg(feature = "soap")]
#[doc = include_str!("../docs/dynamic.md")]
struct Dynamic;

#[cfg(feature = "soap")]
#[doc = include_str!("../docs/generated-code.md")]
struct GeneratedCode;
