//! What differs for a service that was generated from a WSDL, and is given its schema.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{ItemTrait, Path, TraitItem, parse_quote};

use super::{index, local};
use crate::model::{Method, Service};

/// Makes each method that an `impl` leaves out fail as unimplemented.
pub(super) fn add_default_bodies(item: &mut ItemTrait) {
    item.attrs.push(parse_quote!(#[allow(unused_variables)]));
    for member in &mut item.items {
        if let TraitItem::Fn(function) = member {
            let name = function.sig.ident.to_string();
            let body = || parse_quote!({ ::farcall::__private::Unimplemented::new(#name) });
            function.default.get_or_insert_with(body);
        }
    }
}

/// Statements that leave the service's description in `schema`.
pub(super) fn read_schema(service: &Service, constant: &Path, schema: &syn::Ident) -> TokenStream {
    let (name, names) = (&service.wire_name, local("names"));
    let listed =
        service.methods.iter().map(|Method { cfgs, wire_name, .. }| quote!(#(#cfgs)* #wire_name));
    let idempotent =
        service.methods.iter().filter(|method| method.options.idempotent).map(|method| {
            let (cfgs, index) = (&method.cfgs, index(method));
            quote!(#(#cfgs)* { #schema.methods[#index].idempotent = true; })
        });
    quote! {
        let #names = &[#(#listed),*];
        #[allow(unused_mut)]
        let mut #schema = ::farcall::wsdl::embedded::schema(#constant, #name, #names);
        #(#idempotent)*
    }
}
