//! Layers, authentication, telemetry and the blocking client.

mod auth;
mod blocking;
mod credentials;
mod logs;
#[cfg(feature = "metrics")]
mod metrics;
mod rig;
mod stock;
#[cfg(feature = "opentelemetry")]
mod traces;
