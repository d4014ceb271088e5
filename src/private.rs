//! What the output of the service macro uses. It is not part of the public API.

use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll};

pub use farcall_core::codec::Codec;
pub use farcall_core::params::Named;
use farcall_core::payload::Data;
pub use farcall_core::payload::{Failure, Kind, NotResult, Output, Split};
pub use farcall_core::schema::{Schema, SchemaBuilder};

use crate::{Client, Code, Error};

/// `T`, once the constant that checks it has compiled.
pub type Checked<T, const PASSED: bool> = <T as After<PASSED>>::Same;

pub trait After<const PASSED: bool> {
    type Same;
}

impl<T> After<true> for T {
    type Same = T;
}

pub const fn is_data<T: Data>() -> bool {
    true
}

pub const fn is_output<T: Output>() -> bool {
    true
}

pub const fn is_failure<T: Failure>() -> bool {
    true
}

/// The text of a doc comment.
pub fn doc(lines: &[&str]) -> String {
    let lines = lines.iter().map(|line| line.strip_prefix(' ').unwrap_or(line));
    lines.collect::<Vec<_>>().join("\n").trim().to_owned()
}

/// The body of an imported method that an implementation leaves out.
///
/// It holds no `R`. Proving a vendor's types `Send` again in each method takes the compiler minutes.
#[derive(Debug)]
pub struct Unimplemented<R>(&'static str, PhantomData<fn() -> R>);

impl<R> Unimplemented<R> {
    pub fn new(method: &'static str) -> Self {
        Self(method, PhantomData)
    }
}

impl<T, E: From<Error>> Future for Unimplemented<Result<T, E>> {
    type Output = Result<T, E>;

    fn poll(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<Result<T, E>> {
        let message = format!("{} is not implemented", self.0);
        Poll::Ready(Err(Error::not_run(Code::Unimplemented, message).into()))
    }
}

/// `client` in the version of SOAP that the WSDL's first port has, unless a codec was chosen.
pub fn for_first_port<C: Codec>(client: Client<C>) -> Client<C> {
    let is_soap12 = client.schema().xml.ports.first().is_some_and(|port| port.soap12);
    client.preferring(if is_soap12 { "soap12" } else { "soap11" })
}
