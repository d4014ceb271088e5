//! From the tokens of a trait to the model, with one message for each mistake.

use proc_macro2::TokenStream;
use syn::ext::IdentExt;
use syn::{
    Attribute, Error, FnArg, Generics, ItemTrait, Meta, Pat, PatType, ReceiverKind, Result, Safety,
    Signature, TraitItem, TraitItemFn,
};

use crate::model::{Method, Param, Refused, Returns, Role, Service};
use crate::options::{self, MethodOptions, ServiceOptions};
use crate::spelling;

pub(crate) fn service(
    tokens: TokenStream,
    mut item: ItemTrait,
    mistakes: &mut Vec<Error>,
) -> Service {
    let mut options = ServiceOptions::default();
    mistakes.extend(options.read(tokens).err());
    let wire_name = options.name.clone().unwrap_or_else(|| item.ident.unraw().to_string());
    let prefix = options.prefix.as_ref().unwrap_or(&wire_name);
    let (mut methods, mut refused) = (Vec::new(), Vec::new());
    for member in &mut item.items {
        let TraitItem::Fn(function) = member else {
            let message = "a service holds only `async fn`s: move this out of the trait";
            mistakes.push(Error::new_spanned(member, message));
            continue;
        };
        let parsed = method(function, &options, prefix);
        match parsed.and_then(|method| refuse_second_use(method, &methods)) {
            Ok(method) => methods.push(method),
            Err(mistake) => refused.push(refusal(function, mistake)),
        }
    }
    Service { doc: doc(&item.attrs), item, options, wire_name, methods, refused }
}

/// A generic trait has no client and no server, whatever its methods.
pub(crate) fn check_trait(item: &ItemTrait) -> Result<()> {
    let message =
        "a service cannot be generic, since both ends must know its types: write a trait for each";
    refuse_generics(&item.generics, message)
}

fn refuse_generics(generics: &Generics, message: &str) -> Result<()> {
    match &generics.where_clause {
        _ if !generics.params.is_empty() => Err(Error::new_spanned(generics, message)),
        Some(bounds) => Err(Error::new_spanned(
            bounds,
            "a service takes no `where` clause: make a bound on `Self` a supertrait",
        )),
        None => Ok(()),
    }
}

fn refusal(function: &TraitItemFn, mistake: Error) -> Refused {
    let is_given =
        |input: &&FnArg| matches!(input, FnArg::Typed(typed) if !spelling::is_context(&typed.ty));
    Refused {
        ident: function.sig.ident.clone(),
        cfgs: attrs_named(function, &["cfg"]),
        arguments: function.sig.inputs.iter().filter(is_given).count(),
        mistake,
    }
}

fn attrs_named(function: &TraitItemFn, names: &[&str]) -> Vec<Attribute> {
    let wanted = |attr: &&Attribute| names.iter().any(|name| attr.path().is_ident(name));
    function.attrs.iter().filter(wanted).cloned().collect()
}

fn method(function: &mut TraitItemFn, service: &ServiceOptions, prefix: &str) -> Result<Method> {
    // Our attributes go first: left on a method with a mistake, each would be an error of its own.
    let own_attrs = options::take_ours(&mut function.attrs);
    let typed = function.sig.inputs.iter_mut().filter_map(|input| match input {
        FnArg::Typed(typed) => Some((options::take_ours(&mut typed.attrs), typed.clone())),
        FnArg::Receiver(_) => None,
    });
    let typed: Vec<_> = typed.collect();

    check_signature(&function.sig)?;
    let options = MethodOptions::read(&own_attrs)?;
    let mut params = Vec::new();
    for (attrs, typed) in typed {
        params.push(param(&attrs, typed, service, &params)?);
    }
    let ident = function.sig.ident.clone();
    let wire_name = options.name.clone().unwrap_or_else(|| service.rename(&ident));
    let is_whole = prefix.is_empty() || wire_name.contains('.');
    let method = Method {
        full_name: if is_whole { wire_name.clone() } else { format!("{prefix}.{wire_name}") },
        doc: doc(&function.attrs),
        cfgs: attrs_named(function, &["cfg"]),
        client_attrs: attrs_named(function, &["doc", "deprecated"]),
        returns: spelling::returns(&function.sig.output)?,
        ident,
        options,
        wire_name,
        params,
    };
    check_oneway(&method, &function.sig)?;
    if method.options.inline_params && (service.schema.is_none() || method.values().count() != 1) {
        let message = "`inline_params` is for an imported method with one argument: remove it";
        return Err(Error::new(method.ident.span(), message));
    }
    Ok(method)
}

fn check_signature(sig: &Signature) -> Result<()> {
    if sig.asyncness.is_none() {
        return Err(Error::new(
            sig.fn_token.span,
            "a service's methods are async: write `async fn`",
        ));
    }
    if let Safety::Unsafe(token) = &sig.safety {
        return Err(Error::new(
            token.span,
            "a remote caller cannot keep a safety contract: remove `unsafe`",
        ));
    }
    let message = "a method cannot be generic, since both ends must know its types: use concrete types and elided lifetimes";
    refuse_generics(&sig.generics, message)?;
    match sig.inputs.first() {
        Some(FnArg::Receiver(receiver)) => match receiver.kind {
            ReceiverKind::Reference(_, None, None) => Ok(()),
            _ => {
                let message = "calls run at the same time and share the service: take `&self`, and keep what changes in a `Mutex`";
                Err(Error::new_spanned(receiver, message))
            }
        },
        _ => Err(Error::new(sig.ident.span(), "add `&self` as the first parameter")),
    }
}

fn param(
    own_attrs: &[Attribute],
    typed: PatType,
    service: &ServiceOptions,
    before: &[Param],
) -> Result<Param> {
    if let Some(cfg) = typed.attrs.iter().find(|attr| attr.path().is_ident("cfg")) {
        return Err(Error::new_spanned(
            cfg,
            "put `#[cfg]` on the method, or make the parameter an `Option`",
        ));
    }
    let ty = *typed.ty;
    let ident = match &*typed.pat {
        Pat::Ident(name) => name.ident.clone(),
        Pat::Wild(_) if spelling::is_context(&ty) => quote::format_ident!("_context"),
        other => {
            return Err(Error::new_spanned(
                other,
                "a parameter's name travels with it: give it a plain name",
            ));
        }
    };
    let role = if spelling::is_context(&ty) {
        Role::Context
    } else if let Some(item) = spelling::argument_of(&ty, "Stream") {
        if before.iter().any(|param| matches!(param.role, Role::Stream(_))) {
            return Err(Error::new_spanned(
                &ty,
                "a method takes one stream at most: send an enum in one stream",
            ));
        }
        Role::Stream(item.clone())
    } else {
        let wire_name = options::param_name(own_attrs)?.unwrap_or_else(|| service.rename(&ident));
        let has_the_name = |param: &Param| matches!(&param.role, Role::Value { wire_name: other, .. } if *other == wire_name);
        if before.iter().any(has_the_name) {
            return Err(name_is_taken(&ident, "parameter", &wire_name));
        }
        Role::Value { wire_name, passing: spelling::passing(&ty)? }
    };
    Ok(Param { ident, ty, role })
}

fn check_oneway(method: &Method, sig: &Signature) -> Result<()> {
    if !method.options.oneway {
        return Ok(());
    }
    if let Some((param, _)) = method.stream() {
        return Err(Error::new_spanned(
            &param.ty,
            "a one-way method cannot take a stream: remove `oneway`",
        ));
    }
    match &method.returns {
        Returns::Plain(ty) if spelling::is_unit(ty) => Ok(()),
        Returns::Result(ok, error)
            if spelling::is_unit(ok) && spelling::is_named(error, "Error") =>
        {
            Ok(())
        }
        _ => Err(Error::new_spanned(
            &sig.output,
            "nobody waits for a one-way method: return nothing, or `Result<(), farcall::Error>` to log a failure",
        )),
    }
}

fn refuse_second_use(method: Method, before: &[Method]) -> Result<Method> {
    // Under different `cfg`s two methods may never meet. If they do, the server refuses to start.
    let always_beside = |other: &&Method| other.cfgs.is_empty() || method.cfgs.is_empty();
    let has_the_name =
        |other: &Method| other.wire_name == method.wire_name || other.full_name == method.full_name;
    if before.iter().filter(always_beside).any(has_the_name) {
        return Err(name_is_taken(&method.ident, "method", &method.wire_name));
    }
    Ok(method)
}

fn name_is_taken(ident: &syn::Ident, what: &str, name: &str) -> Error {
    let remedy = "give one of them `#[farcall(name = \"…\")]`";
    Error::new(ident.span(), format_args!("another {what} has the wire name `{name}`: {remedy}"))
}

/// The lines of a doc comment. One may be a macro call, so they stay expressions.
fn doc(attrs: &[Attribute]) -> Vec<syn::Expr> {
    let lines = attrs.iter().filter_map(|attr| match &attr.meta {
        Meta::NameValue(line) if line.path.is_ident("doc") => Some(line.value.clone()),
        _ => None,
    });
    lines.collect()
}
