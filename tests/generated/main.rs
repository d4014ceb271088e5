//! Code generated from `library.wsdl`, and the types of `farcall::xsd`.

mod calls;
mod lean;
#[expect(unreachable_pub, reason = "it is written to be exported")]
mod library {
    include!("library.rs");
}
mod published;
mod xsd;
