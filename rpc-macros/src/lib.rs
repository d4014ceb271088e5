//! The `service` attribute of Farcall. Use it as `farcall::service`, where it is documented.
//!
//! `parse` reads the trait into the `model` and reports every mistake, so that `expand` has no
//! reason to fail. The output only calls ordinary functions of `farcall-core`.

mod expand;
mod lean;
mod model;
mod options;
mod parse;
mod spelling;

use proc_macro::TokenStream;
use quote::ToTokens;

/// Turns a trait of `async fn`s into a client and a server.
#[proc_macro_attribute]
pub fn service(options: TokenStream, item: TokenStream) -> TokenStream {
    let item = match syn::parse(item) {
        Ok(syn::Item::Trait(item)) => item,
        Ok(other) => {
            let message = "`#[farcall::service]` goes on a trait; an `impl` needs no attribute";
            let mut output =
                syn::Error::new(proc_macro2::Span::call_site(), message).into_compile_error();
            other.to_tokens(&mut output);
            return output.into();
        }
        Err(error) => return error.into_compile_error().into(),
    };
    let mut mistakes = Vec::new();
    let service = parse::service(options.into(), item, &mut mistakes);
    // What is sound is still expanded, so that follow-on errors do not bury the real ones.
    let mut output = match parse::check_trait(&service.item) {
        Ok(()) => expand::service(&service),
        Err(mistake) => expand::refused_service(&service, mistake),
    };
    output.extend(mistakes.into_iter().map(syn::Error::into_compile_error));
    output.into()
}

/// Implements `serde::Deserialize` for a type that was generated from a WSDL.
#[proc_macro_derive(LeanDeserialize, attributes(serde))]
pub fn lean_deserialize(item: TokenStream) -> TokenStream {
    let derived = syn::parse(item).and_then(|item| lean::derive(&item));
    derived.unwrap_or_else(syn::Error::into_compile_error).into()
}
