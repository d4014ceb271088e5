//! The client stub.

use proc_macro2::TokenStream;
use quote::quote;

use super::{default_codec, index, nested_pairs, type_name, types, wire_names};
use crate::model::{Method, Passing, Returns, Role, Service};

/// The type, and its impls.
pub(super) fn expand(service: &Service) -> (TokenStream, TokenStream) {
    let (vis, service_trait) = (&service.item.vis, &service.item.ident);
    let (client, server) = (type_name(service, "Client"), type_name(service, "Server"));
    let doc = format!(
        "Calls a [`{service_trait}`]. Clones share a connection; [`farcall::Stub`] gives ones with other settings."
    );
    let methods = service.methods.iter().map(method);

    // A method of the service keeps its name. The constructor is then still there, in `Stub`.
    let is_free = |name: &str| service.methods.iter().all(|method| method.ident != name);
    let connect = is_free("connect").then(|| quote! {
        /// Connects to the server at `address`, such as `tcp://127.0.0.1:7000`.
        pub async fn connect(address: impl ::core::convert::AsRef<str>) -> ::core::result::Result<Self, ::farcall::Error> {
            ::farcall::Connector::new().connect(address).await
        }
    });
    let local = is_free("local").then(|| {
        quote! {
            /// Calls `service` in this process, as for a unit test. Values still pass through the codec.
            pub fn local(service: impl #service_trait) -> Self {
                <Self as ::farcall::Stub>::local(#server::new(service))
            }
        }
    });

    let codec = default_codec(service);
    let mut with_schema = quote!(client.with_schema(::std::sync::Arc::clone(__schema())));
    if service.options.schema.is_some() {
        with_schema = quote!(__farcall::for_first_port(#with_schema));
    }

    let over = is_free("over").then(|| {
        quote! {
            /// Calls over a transport of your own.
            pub fn over(transport: ::farcall::Transport) -> Self {
                <Self as ::farcall::Stub>::over(transport)
            }
        }
    });

    let definition = quote! {
        #[doc = #doc]
        #[derive(::core::clone::Clone)]
        #[allow(dead_code)]
        #vis struct #client<C = #codec>(::farcall::Client<C>);
    };
    let impls = quote! {
        #[allow(dead_code)]
        impl #client {
            #connect
            #local
            #over
        }

        #[allow(dead_code)]
        impl<__C: __farcall::Codec> #client<__C> {
            #(#methods)*
        }

        impl<__C: __farcall::Codec> ::farcall::Stub for #client<__C> {
            type Codec = __C;

            fn from_client(client: &::farcall::Client<__C>) -> Self {
                Self(#with_schema)
            }

            fn as_client(&self) -> &::farcall::Client<__C> {
                &self.0
            }
        }

        impl<__C: __farcall::Codec> ::core::fmt::Debug for #client<__C> {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Debug::fmt(&self.0, f)
            }
        }
    };
    (definition, impls)
}

fn method(method: &Method) -> TokenStream {
    let Method { ident, cfgs, client_attrs, .. } = method;
    let borrows = method.values().any(|(_, _, passing)| !matches!(passing, Passing::Owned(_)));
    let (generics, lifetime) =
        if borrows { (quote!(<'a>), quote!('a)) } else { (quote!(), quote!('static)) };
    let params =
        method.params.iter().filter(|param| !matches!(param.role, Role::Context)).map(|param| {
            let (ident, ty) = (&param.ident, with_lifetimes(&param.ty));
            quote!(#ident: #ty)
        });
    let args = nested_pairs(method.values().map(|(param, ..)| {
        let (ident, ty) = (&param.ident, types::checked(method, param, &with_lifetimes(&param.ty)));
        quote!(::core::convert::identity::<#ty>(#ident))
    }));
    let (index, names) = (index(method), wire_names(method));
    let (ok, error) = types::checked_result(method);
    let call = match method.stream() {
        None if method.options.inline_params => quote!(invoke::<#ok, #error>(#index, #args.0)),
        None => quote!(invoke::<#ok, #error>(#index, __farcall::Named(#names, #args))),
        Some((param, item)) => {
            let (items, item) = (&param.ident, types::checked(method, param, item));
            quote!(invoke_with_stream::<#ok, #error, #item>(#index, __farcall::Named(#names, #args), #items))
        }
    };
    let plain_ok = types::result_types(method).0;
    let seen_error = (!matches!(method.returns, Returns::Plain(_)))
        .then(|| quote!(, ::farcall::ErrorOf<#error>));
    quote! {
        #(#cfgs)*
        #(#client_attrs)*
        #[allow(missing_docs)]
        #[inline]
        pub fn #ident #generics(&self, #(#params),*) -> ::farcall::Call<#lifetime, #plain_ok #seen_error> {
            self.0.#call
        }
    }
}

/// Gives every reference the lifetime of the call.
fn with_lifetimes(ty: &syn::Type) -> syn::Type {
    struct Lifetimes;

    impl syn::visit_mut::VisitMut for Lifetimes {
        fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
            reference.lifetime = Some(syn::parse_quote!('a));
            syn::visit_mut::visit_type_reference_mut(self, reference);
        }
    }

    let mut ty = ty.clone();
    syn::visit_mut::VisitMut::visit_type_mut(&mut Lifetimes, &mut ty);
    ty
}
