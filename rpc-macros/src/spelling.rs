//! What can be told from how a type is written.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{
    Error, GenericArgument, PathArguments, Result, ReturnType, Type, parse_quote,
    parse_quote_spanned,
};

use crate::model::{Passing, Returns};

const NEVER_RESULTS: &[&str] = &[
    "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32",
    "u64", "u128", "usize", "String", "Vec", "Option", "Stream",
];

/// Looks through parentheses, and the invisible ones of `macro_rules!`.
fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare(&group.elem),
        Type::Paren(paren) => bare(&paren.elem),
        other => other,
    }
}

/// The last name of a path type and its type arguments: `("Vec", [T])` for `std::vec::Vec<T>`.
fn name_and_arguments(ty: &Type) -> Option<(String, Vec<&Type>)> {
    let Type::Path(path) = bare(ty) else { return None };
    let last = path.path.segments.last()?;
    let mut types = Vec::new();
    if let PathArguments::AngleBracketed(arguments) = &last.arguments {
        for argument in &arguments.args {
            if let GenericArgument::Type(ty) = argument {
                types.push(ty);
            }
        }
    }
    Some((last.ident.to_string(), types))
}

pub(crate) fn is_named(ty: &Type, wanted: &str) -> bool {
    name_and_arguments(ty).is_some_and(|(name, arguments)| name == wanted && arguments.is_empty())
}

/// The `T` of `Stream<T>` or `Option<T>`.
pub(crate) fn argument_of<'a>(ty: &'a Type, wanted: &str) -> Option<&'a Type> {
    let (name, arguments) = name_and_arguments(ty)?;
    (name == wanted && arguments.len() == 1).then(|| arguments[0])
}

pub(crate) fn is_context(ty: &Type) -> bool {
    matches!(bare(ty), Type::Reference(to) if to.mutability.is_none() && is_named(&to.elem, "Context"))
}

pub(crate) fn is_unit(ty: &Type) -> bool {
    matches!(bare(ty), Type::Tuple(tuple) if tuple.elems.is_empty())
}

fn mentions(ty: &Type, is_it: impl Fn(&TokenTree) -> bool + Copy) -> bool {
    fn search(tokens: TokenStream, is_it: impl Fn(&TokenTree) -> bool + Copy) -> bool {
        tokens.into_iter().any(|token| match &token {
            TokenTree::Group(group) => search(group.stream(), is_it),
            _ => is_it(&token),
        })
    }
    search(ty.to_token_stream(), is_it)
}

fn has_word(ty: &Type, words: &[&str]) -> bool {
    mentions(
        ty,
        |token| matches!(token, TokenTree::Ident(found) if words.iter().any(|word| found == word)),
    )
}

/// Whether it has a reference, or a lifetime that is left out, as in `Cow<'_, str>`.
fn borrows(ty: &Type) -> bool {
    mentions(ty, |token| match token {
        TokenTree::Punct(punct) => punct.as_char() == '&',
        TokenTree::Ident(word) => word == "_",
        _ => false,
    })
}

fn refuse_abstract(ty: &Type) -> Result<()> {
    if has_word(ty, &["impl", "dyn", "Self"]) {
        return Err(Error::new_spanned(ty, "both ends must know this type: name a concrete one"));
    }
    Ok(())
}

pub(crate) fn passing(ty: &Type) -> Result<Passing> {
    refuse_abstract(ty)?;
    if is_named(ty, "Context") && has_word(ty, &["farcall"]) {
        return Err(Error::new_spanned(ty, "the context is lent: take `&farcall::Context`"));
    }
    if !borrows(ty) {
        return Ok(Passing::Owned(ty.clone()));
    }
    let unsupported = || {
        let forms = "`&T`, `&str`, `&[T]`, `&[&T]` or `Option<&T>`";
        Error::new_spanned(
            ty,
            format_args!("an argument can borrow only as {forms}: use owned types here"),
        )
    };
    if let Some(value) = argument_of(ty, "Option") {
        return match passing(value)? {
            borrowed @ Passing::Borrowed(_) => Ok(Passing::Optional(Box::new(borrowed))),
            _ => Err(unsupported()),
        };
    }
    let Type::Reference(reference) = bare(ty) else { return Err(unsupported()) };
    if reference.mutability.is_some() {
        let message =
            "a change to this argument would not reach the caller: take it by value, and return it";
        return Err(Error::new_spanned(ty, message));
    }
    if let Some(lifetime) = &reference.lifetime {
        return Err(Error::new_spanned(
            lifetime,
            "an argument lives only as long as its call: leave the lifetime out",
        ));
    }
    let span = reference.elem.span();
    match bare(&reference.elem) {
        Type::Slice(slice) => match passing(&slice.elem)? {
            Passing::Owned(item) => {
                Ok(Passing::Borrowed(parse_quote_spanned!(span=> ::std::vec::Vec<#item>)))
            }
            borrowed @ Passing::Borrowed(_) => Ok(Passing::Slice(Box::new(borrowed))),
            _ => Err(unsupported()),
        },
        target if borrows(target) => Err(unsupported()),
        target if is_named(target, "str") => {
            Ok(Passing::Borrowed(parse_quote!(::std::string::String)))
        }
        // `Path` may be std's, which is unsized, or a struct of the user's.
        target if is_named(target, "Path") => {
            Ok(Passing::Borrowed(parse_quote!(<#target as ::std::borrow::ToOwned>::Owned)))
        }
        target => Ok(Passing::Borrowed(target.clone())),
    }
}

pub(crate) fn returns(output: &ReturnType) -> Result<Returns> {
    let ReturnType::Type(_, ty) = output else { return Ok(Returns::Plain(parse_quote!(()))) };
    if has_word(ty, &["anyhow"]) || (has_word(ty, &["dyn"]) && has_word(ty, &["Error"])) {
        let message = "an `anyhow` or boxed error cannot be sent: return `Result<T, farcall::Error>`, in which `?` works on any standard error";
        return Err(Error::new_spanned(ty, message));
    }
    refuse_abstract(ty)?;
    if borrows(ty) {
        return Err(Error::new_spanned(
            ty,
            "the caller cannot borrow from the server: return an owned type",
        ));
    }
    Ok(match name_and_arguments(ty) {
        Some((name, arguments)) if name == "Result" && arguments.len() == 2 => {
            Returns::Result(arguments[0].clone(), Box::new(arguments[1].clone()))
        }
        Some((name, _)) if !NEVER_RESULTS.contains(&name.as_str()) => {
            Returns::Named((**ty).clone())
        }
        _ => Returns::Plain((**ty).clone()),
    })
}
