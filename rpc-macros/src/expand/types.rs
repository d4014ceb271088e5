//! The user's types, each checked in one place.
//!
//! A type without serde would fail wherever the output uses it. So each type is checked once, by a
//! constant, and used through `Checked<T, CONSTANT>`. That is `T` itself; but when the constant has
//! failed the compiler says nothing more about it, and the user gets one message.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Ident, Type};

use crate::model::{Method, Param, Passing, Returns};

/// The constants that check the types of `method`.
pub(super) fn checks(method: &Method) -> TokenStream {
    let (ok, error) = result_types(method);
    let mut checks = vec![
        (ok_check(method), quote!(is_output), ok),
        (error_check(method), quote!(is_failure), error),
    ];
    for (param, _, passing) in method.values() {
        checks.push((param_check(method, param), quote!(is_data), owned(passing)));
    }
    if let Some((param, item)) = method.stream() {
        checks.push((param_check(method, param), quote!(is_data), quote!(#item)));
    }
    let cfgs = &method.cfgs;
    let constants = checks.into_iter().map(|(name, check, ty)| {
        quote!(#(#cfgs)* const #name: ::core::primitive::bool = __farcall::#check::<#ty>();)
    });
    constants.collect()
}

/// `ty`, which is `param`'s own or made of it, once `param` has passed its check.
pub(super) fn checked(method: &Method, param: &Param, ty: &impl quote::ToTokens) -> TokenStream {
    let check = param_check(method, param);
    quote!(__farcall::Checked<#ty, #check>)
}

/// What `method` gives on success and on failure, once they have passed their checks.
pub(super) fn checked_result(method: &Method) -> (TokenStream, TokenStream) {
    let ((ok, error), ok_check, error_check) =
        (result_types(method), ok_check(method), error_check(method));
    (quote!(__farcall::Checked<#ok, #ok_check>), quote!(__farcall::Checked<#error, #error_check>))
}

pub(super) fn result_types(method: &Method) -> (TokenStream, TokenStream) {
    match &method.returns {
        Returns::Plain(ok) => (quote!(#ok), quote!(::farcall::Error)),
        Returns::Result(ok, error) => (quote!(#ok), quote!(#error)),
        Returns::Named(ty) => {
            let split = split(ty);
            (quote_spanned!(ty.span()=> #split::Ok), quote_spanned!(ty.span()=> #split::Err))
        }
    }
}

pub(super) fn split(ty: &Type) -> TokenStream {
    quote_spanned!(ty.span()=> <#ty as __farcall::Split<{ __farcall::Kind::<#ty>::IS_RESULT }>>)
}

/// The type that an argument is decoded into.
pub(super) fn owned(passing: &Passing) -> TokenStream {
    match passing {
        Passing::Owned(ty) | Passing::Borrowed(ty) => quote!(#ty),
        Passing::Optional(value) => {
            let value = owned(value);
            quote_spanned!(value.span()=> ::core::option::Option<#value>)
        }
        Passing::Slice(item) => {
            let item = owned(item);
            quote_spanned!(item.span()=> ::std::vec::Vec<#item>)
        }
    }
}

fn param_check(method: &Method, param: &Param) -> Ident {
    let place =
        method.params.iter().position(|other| other.ident == param.ident).unwrap_or_default();
    format_ident!("__param{place}_{}", method.ident)
}

fn ok_check(method: &Method) -> Ident {
    format_ident!("__ok_{}", method.ident)
}

fn error_check(method: &Method) -> Ident {
    format_ident!("__error_{}", method.ident)
}
