//! The server skeleton.

use proc_macro2::{Span, TokenStream};
use quote::quote;

use super::{default_codec, index, local, nested_pairs, type_name, types, wire_names};
use crate::model::{Method, Passing, Returns, Role, Service};

/// The type, and its impls.
pub(super) fn expand(service: &Service) -> (TokenStream, TokenStream) {
    let (vis, mut service_trait) = (&service.item.vis, service.item.ident.clone());
    // With the user's span, the compiler would offer to add an unknown type to our generics there.
    service_trait.set_span(Span::call_site());
    let server = type_name(service, "Server");
    let doc = format!("Serves a [`{service_trait}`]. Give it to [`farcall::Server::service`].");
    let mounting = local("mounting");
    let handlers = service.methods.iter().map(|method| {
        let (cfgs, index, handler) = (&method.cfgs, index(method), handler(service, method));
        quote!(#(#cfgs)* #mounting.method(#index, #handler);)
    });
    let (codec, wsdl) = (default_codec(service), service.options.wsdl.iter());
    let new_doc = match service.options.schema {
        Some(_) => "Serves `service` in SOAP 1.1 and 1.2.",
        None => "Serves `service` in every built-in codec.",
    };
    let definition = quote! {
        #[doc = #doc]
        #[allow(dead_code)]
        #vis struct #server<T>(::std::sync::Arc<T>, ::farcall::Mount);
    };
    let impls = quote! {
        #[allow(dead_code)]
        impl<__T: #service_trait> #server<__T> {
            #[doc = #new_doc]
            pub fn new(service: __T) -> Self {
                Self::from_arc(::std::sync::Arc::new(service))
            }

            /// Serves a `service` that the program also uses elsewhere.
            pub fn from_arc(service: ::std::sync::Arc<__T>) -> Self {
                Self::without_codecs(service).with_codec::<#codec>()
            }

            /// Serves `service` only in the codecs that are then added. No other is compiled for it.
            pub fn without_codecs(service: ::std::sync::Arc<__T>) -> Self {
                #(::farcall::wsdl::embedded::publish(__schema(), #wsdl);)*
                Self(service, ::farcall::Mount::new(::std::sync::Arc::clone(__schema())))
            }

            /// Also serves in the codec, or the codecs, of this type.
            pub fn with_codec<__C: __farcall::Codec>(mut self) -> Self {
                #[allow(unused_mut, unused_variables)]
                let mut #mounting = self.1.mounting::<__T, __C>(&self.0);
                #(#handlers)*
                self
            }
        }

        #[allow(dead_code)]
        impl #server<()> {
            /// The service's methods and types.
            pub fn schema() -> &'static ::std::sync::Arc<__farcall::Schema> {
                __schema()
            }
        }

        impl<__T> ::core::convert::From<#server<__T>> for ::farcall::Mount {
            fn from(server: #server<__T>) -> Self {
                server.1
            }
        }

        impl<__T> ::core::fmt::Debug for #server<__T> {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Debug::fmt(&self.1, f)
            }
        }
    };
    (definition, impls)
}

fn handler(service: &Service, method: &Method) -> TokenStream {
    let (service_trait, ident) = (&service.item.ident, &method.ident);
    let (this, incoming, returned) = (local("service"), local("incoming"), local("returned"));
    let pattern = nested_pairs(method.values().map(|(param, ..)| {
        let ident = &param.ident;
        quote!(#ident)
    }));
    let types = nested_pairs(
        method
            .values()
            .map(|(param, _, passing)| types::checked(method, param, &types::owned(passing))),
    );
    let stream = method.stream().map(|(param, item)| {
        let (ident, item) = (&param.ident, types::checked(method, param, item));
        quote!(let #ident = #incoming.stream::<#item>();)
    });
    let args = method.params.iter().map(|param| {
        let ident = &param.ident;
        match &param.role {
            Role::Context => quote!(#incoming.context()),
            Role::Stream(_) | Role::Value { passing: Passing::Owned(_), .. } => quote!(#ident),
            Role::Value { passing: Passing::Borrowed(_), .. } => quote!(&#ident),
            Role::Value { passing: Passing::Optional(_), .. } => quote!(#ident.as_ref().map(::std::borrow::Borrow::borrow)),
            Role::Value { passing: Passing::Slice(_), .. } => {
                quote!(&#ident.iter().map(::std::borrow::Borrow::borrow).collect::<::std::vec::Vec<_>>())
            }
        }
    });
    let result = match &method.returns {
        Returns::Plain(_) => quote!(::core::result::Result::Ok(#returned)),
        Returns::Result(..) => quote!(#returned),
        Returns::Named(ty) => {
            let split = types::split(ty);
            quote!(#split::split(#returned))
        }
    };
    let (names, (ok, error)) = (wire_names(method), types::checked_result(method));
    let start = if method.options.inline_params {
        quote!((#incoming.start_inline()?, ()))
    } else {
        quote!(#incoming.start::<#types>(#names)?)
    };
    quote! {
        |#this, mut #incoming| async move {
            let #pattern = #start;
            #stream
            let #returned = <__T as #service_trait>::#ident(&#this, #(#args),*).await;
            #incoming.reply::<#ok, #error>(#result)
        }
    }
}
