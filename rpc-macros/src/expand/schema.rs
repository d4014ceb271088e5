//! The function that describes the service.

use proc_macro2::TokenStream;
use quote::quote;

use super::{local, types};
use crate::model::{Method, Service};
use crate::options::{FaultCode, ServiceOptions};

pub(super) fn expand(service: &Service) -> TokenStream {
    let Service { wire_name, doc, options, .. } = service;
    let ServiceOptions { namespace, qualified, headers, fault_codes, positional, refine, .. } =
        options;
    let (builder, schema) = (local("builder"), local("schema"));
    let methods = service.methods.iter().map(|method| describe(method, &builder));
    let (namespace, refine) = (namespace.iter(), refine.iter());
    let fault_codes =
        fault_codes.iter().map(|FaultCode { variant, code }| quote!((#variant.into(), #code)));
    quote! {
        fn __schema() -> &'static ::std::sync::Arc<__farcall::Schema> {
            static SCHEMA: ::std::sync::OnceLock<::std::sync::Arc<__farcall::Schema>> = ::std::sync::OnceLock::new();
            SCHEMA.get_or_init(|| {
                #[allow(unused_mut)]
                let mut #builder = __farcall::SchemaBuilder::new(#wire_name, &__farcall::doc(&[#(#doc),*]));
                #(#methods)*
                #(#builder.header::<#headers>();)*
                let mut #schema = #builder.finish();
                #(#schema.xml.namespace = #namespace.into();)*
                #schema.xml.qualified = #qualified;
                #schema.fault_codes = ::std::vec![#(#fault_codes),*];
                #schema.positional = #positional;
                #(#refine(&mut #schema);)*
                ::std::sync::Arc::new(#schema)
            })
        }
    }
}

fn describe(method: &Method, builder: &syn::Ident) -> TokenStream {
    let Method { wire_name, full_name, doc, cfgs, options, .. } = method;
    let (idempotent, oneway, action) = (options.idempotent, options.oneway, options.action.iter());
    let params = method.values().map(|(param, name, passing)| {
        let ty = types::checked(method, param, &types::owned(passing));
        quote!(.param::<#ty>(#name))
    });
    let stream = method.stream().map(|(param, item)| {
        let item = types::checked(method, param, item);
        quote!(.stream_param::<#item>())
    });
    let (ok, error) = types::checked_result(method);
    let described = local("method");
    quote! {
        #(#cfgs)*
        {
            let #described = #builder.method(#wire_name, #full_name, &__farcall::doc(&[#(#doc),*])) #(#params)* #stream;
            let #described = <#ok as __farcall::Output>::describe(#described);
            let #described = <#error as __farcall::Failure>::describe(#described).finish();
            #described.idempotent = #idempotent;
            #described.oneway = #oneway;
            #(#described.xml.action = #action.into();)*
        }
    }
}
