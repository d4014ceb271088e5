//! From the model to code.

mod client;
mod imported;
mod refused;
mod schema;
mod server;
mod types;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
pub(crate) use refused::refused_service;
use syn::{Ident, ItemTrait, ReturnType, TraitItem, parse_quote};

use crate::model::{Method, Service};

pub(crate) fn service(service: &Service) -> TokenStream {
    let mut item = with_send_futures(service.item.clone());
    if service.options.schema.is_some() {
        imported::add_default_bodies(&mut item);
    }
    let (client_type, client_impls) = client::expand(service);
    let (server_type, server_impls) = server::expand(service);
    let schema = schema::expand(service);
    let refused = refused::methods(service);
    let checks = service.methods.iter().map(types::checks);
    let variants =
        service.methods.iter().map(|Method { cfgs, ident, .. }| quote!(#(#cfgs)* #ident));
    quote! {
        #item
        #client_type
        #server_type

        #[allow(deprecated, non_camel_case_types, non_snake_case, non_upper_case_globals, unused_braces)]
        #[allow(clippy::too_many_arguments, clippy::type_complexity, clippy::unit_arg, clippy::let_unit_value)]
        const _: () = {
            use ::farcall::__private as __farcall;
            #[allow(unused_imports)]
            use __farcall::NotResult as _;

            // Numbers the methods that `cfg` leaves.
            enum __Method { #(#variants),* }

            #(#checks)*
            #schema
            #client_impls
            #refused
            #server_impls
        };
    }
}

/// A server moves calls between threads, so each `async fn` promises a `Send` future. An `impl`
/// still writes plain `async fn`.
fn with_send_futures(mut item: ItemTrait) -> ItemTrait {
    item.colon_token.get_or_insert_default();
    item.supertraits.extend::<[syn::TypeParamBound; 3]>([
        parse_quote!(::core::marker::Send),
        parse_quote!(::core::marker::Sync),
        parse_quote!('static),
    ]);
    // A program may use only the client.
    item.attrs.push(parse_quote!(#[allow(dead_code)]));
    for member in &mut item.items {
        let TraitItem::Fn(function) = member else { continue };
        if function.sig.asyncness.take().is_none() {
            continue;
        }
        let output = match &function.sig.output {
            ReturnType::Default => quote!(()),
            ReturnType::Type(_, ty) => ty.to_token_stream(),
        };
        function.sig.output =
            parse_quote!(-> impl ::core::future::Future<Output = #output> + ::core::marker::Send);
        if let Some(body) = &mut function.default {
            *body = parse_quote!({ async move #body });
            function.attrs.push(parse_quote!(#[allow(clippy::manual_async_fn)]));
        }
    }
    item
}

/// The codecs that a client and a server are compiled for, unless they ask for others.
fn default_codec(service: &Service) -> TokenStream {
    match service.options.schema {
        Some(_) => quote!(::farcall::codec::Soap),
        None => quote!(::farcall::Builtin),
    }
}

/// `ShopClient` or `ShopServer`.
fn type_name(service: &Service, suffix: &str) -> Ident {
    format_ident!("{}{suffix}", service.item.ident)
}

/// A local variable that no name of the user's can meet.
fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

/// `(a, (b, ()))`, as a value, a type or a pattern.
fn nested_pairs(items: impl DoubleEndedIterator<Item = TokenStream>) -> TokenStream {
    items.rfold(quote!(()), |rest, item| quote!((#item, #rest)))
}

fn wire_names(method: &Method) -> TokenStream {
    let names = method.values().map(|(_, name, _)| name);
    quote!(&[#(#names),*])
}

fn index(method: &Method) -> TokenStream {
    let ident = &method.ident;
    quote!(__Method::#ident as ::core::primitive::usize)
}
