//! Bearer and Basic authentication, alike on every transport.
//!
//! [`Require`] is a server's layer, and [`Credentials`] a client's.

mod credentials;
mod refresh;
mod require;
mod secret;

pub use credentials::Credentials;
pub use refresh::Token;
pub use require::Require;
pub use secret::Secret;

const AUTHORIZATION: &str = "authorization";

type Pending<T> = std::pin::Pin<Box<dyn Future<Output = Result<T, crate::Error>> + Send>>;
