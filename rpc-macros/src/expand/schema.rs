//! The function that describes the service.

use proc_macro2::TokenStream;
use quote::quote;

use super::{imported, local, types};
use crate::model::{Method, Service};
use crate::options::{FaultCode, ServiceOptions};

pub(super) fn expand(service: &Service) -> TokenStream {
    let (schema, refine) = (local("schema"), service.options.refine.iter());
    let described = match &service.options.schema {
        Some(constant) => imported::read_schema(service, constant, &schema),
        None => trace(service, &schema),
    };
    quote! {
        fn __schema() -> &'static ::std::sync::Arc<__farcall::Schema> {
            static __SCHEMA: ::std::sync::OnceLock<::std::sync::Arc<__farcall::Schema>> = ::std::sync::OnceLock::new();
            __SCHEMA.get_or_init(|| {
                #described
                #(#refine(&mut #schema);)*
                ::std::sync::Arc::new(#schema)
            })
        }
    }
}

/// Statements that leave the service's description in `schema`.
fn trace(service: &Service, schema: &syn::Ident) -> TokenStream {
    let Service { wire_name, doc, options, .. } = service;
    let ServiceOptions { headers, reply_headers, fault_codes, positional, .. } = options;
    let builder = local("builder");
    let methods = service.methods.iter().map(|method| describe(method, options, &builder));
    let (xml, request_headers) = (xml_of_service(options, schema), headers.len());
    let fault_codes =
        fault_codes.iter().map(|FaultCode { variant, code }| quote!((#variant.into(), #code)));
    quote! {
        #[allow(unused_mut)]
        let mut #builder = __farcall::SchemaBuilder::new(#wire_name, &__farcall::doc(&[#(#doc),*]));
        #(#methods)*
        #(#builder.header::<#headers>();)*
        #(#builder.header::<#reply_headers>();)*
        let mut #schema = #builder.finish();
        #schema.xml.reply_headers = #schema.xml.headers.split_off(#request_headers);
        #xml
        #schema.fault_codes = ::std::vec![#(#fault_codes),*];
        #schema.positional = #positional;
    }
}

fn describe(method: &Method, service: &ServiceOptions, builder: &syn::Ident) -> TokenStream {
    let Method { wire_name, full_name, doc, cfgs, options, .. } = method;
    let (idempotent, oneway) = (options.idempotent, options.oneway);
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
    let xml = xml_of_method(method, service, &described);
    quote! {
        #(#cfgs)*
        {
            let #described = #builder.method(#wire_name, #full_name, &__farcall::doc(&[#(#doc),*])) #(#params)* #stream;
            let #described = <#ok as __farcall::Output>::describe(#described);
            let #described = <#error as __farcall::Failure>::describe(#described).finish();
            #described.idempotent = #idempotent;
            #described.oneway = #oneway;
            #xml
        }
    }
}

fn xml_of_service(options: &ServiceOptions, schema: &syn::Ident) -> TokenStream {
    let ServiceOptions { namespace, types_namespace, qualified, wrapped_lists, roles, .. } =
        options;
    let (namespace, types_namespace) = (namespace.iter(), types_namespace.iter());
    quote! {
        #(#schema.xml.namespace = #namespace.into();)*
        #(#schema.xml.types_namespace = ::core::option::Option::Some(#types_namespace.into());)*
        #schema.xml.qualified = #qualified;
        #schema.xml.wrapped_lists = #wrapped_lists;
        #(#schema.xml.roles.push(#roles.into());)*
    }
}

fn xml_of_method(method: &Method, service: &ServiceOptions, described: &syn::Ident) -> TokenStream {
    let Method { wire_name, options, .. } = method;
    let own_or = |own: &Option<String>, for_all: &Option<String>| {
        own.as_ref()
            .or(for_all.as_ref())
            .map(|text| text.replace("{method}", wire_name))
            .into_iter()
    };
    let (action, result) =
        (own_or(&options.action, &service.action), own_or(&options.result, &service.result));
    let (response, inline_result) = (options.response.iter(), options.inline_result);
    quote! {
        #(#described.xml.action = #action.into();)*
        #(#described.xml.response = ::core::option::Option::Some(#response.into());)*
        #(#described.xml.result.rename(#result);)*
        #described.xml.inline_result = #inline_result;
    }
}
