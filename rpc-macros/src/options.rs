//! What can be written inside `#[farcall::service(…)]` and `#[farcall(…)]`.

use heck::{ToKebabCase, ToLowerCamelCase, ToSnakeCase, ToUpperCamelCase};
use proc_macro2::TokenStream;
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Attribute, Error, Expr, Ident, LitStr, Path, Result, Token, Type};

#[derive(Default)]
pub(crate) struct ServiceOptions {
    pub(crate) name: Option<String>,
    pub(crate) prefix: Option<String>,
    pub(crate) rename_all: Option<fn(&str) -> String>,
    pub(crate) namespace: Option<String>,
    pub(crate) types_namespace: Option<String>,
    pub(crate) qualified: bool,
    pub(crate) wrapped_lists: bool,
    /// Like `result`, it is for each method that sets none, whose name stands for `{method}`.
    pub(crate) action: Option<String>,
    pub(crate) result: Option<String>,
    pub(crate) headers: Vec<Type>,
    pub(crate) reply_headers: Vec<Type>,
    pub(crate) roles: Vec<Expr>,
    pub(crate) fault_codes: Vec<FaultCode>,
    pub(crate) positional: bool,
    pub(crate) refine: Option<Path>,
    /// The constant that describes an imported service, whose types are then never traced.
    pub(crate) schema: Option<Path>,
    /// The original documents of an imported service.
    pub(crate) wsdl: Option<Path>,
}

#[derive(Default)]
pub(crate) struct MethodOptions {
    pub(crate) name: Option<String>,
    pub(crate) idempotent: bool,
    pub(crate) oneway: bool,
    pub(crate) action: Option<String>,
    pub(crate) response: Option<String>,
    pub(crate) result: Option<String>,
    pub(crate) inline_result: bool,
    /// The one argument of an imported method is a struct of its parameters.
    pub(crate) inline_params: bool,
}

/// `OutOfStock = 10`.
pub(crate) struct FaultCode {
    pub(crate) variant: String,
    pub(crate) code: Expr,
}

impl Parse for FaultCode {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let variant = match input.parse::<Option<LitStr>>()? {
            Some(name) => name.value(),
            None => input.parse::<Ident>()?.unraw().to_string(),
        };
        input.parse::<Token![=]>()?;
        Ok(Self { variant, code: input.parse()? })
    }
}

impl ServiceOptions {
    pub(crate) fn read(&mut self, tokens: TokenStream) -> Result<()> {
        let parser = syn::meta::parser(|meta| {
            match key(&meta).as_str() {
                "name" => self.name = Some(wire_name(&meta)?),
                "prefix" => self.prefix = Some(text(&meta)?),
                "rename_all" => self.rename_all = Some(casing(&meta.value()?.parse()?)?),
                "namespace" => self.namespace = Some(text(&meta)?),
                "types_namespace" => self.types_namespace = Some(text(&meta)?),
                "qualified" => self.qualified = true,
                "wrapped_lists" => self.wrapped_lists = true,
                "action" => self.action = Some(text(&meta)?),
                "result" => self.result = Some(text(&meta)?),
                "headers" => self.headers = list(&meta)?,
                "reply_headers" => self.reply_headers = list(&meta)?,
                "roles" => self.roles = list(&meta)?,
                "fault_codes" => self.fault_codes = list(&meta)?,
                "positional" => self.positional = true,
                "refine" => self.refine = Some(meta.value()?.parse()?),
                // These two are for generated code, so no message offers them.
                "schema" => self.schema = Some(meta.value()?.parse()?),
                "wsdl" => self.wsdl = Some(meta.value()?.parse()?),
                _ => {
                    let known = "name, prefix, rename_all, namespace, types_namespace, qualified, wrapped_lists, action, result, headers, reply_headers, roles, fault_codes, positional, refine";
                    return Err(unknown(&meta, "a service", known));
                }
            }
            Ok(())
        });
        parser.parse2(tokens)
    }

    /// The wire name of a method or a parameter that has none of its own.
    pub(crate) fn rename(&self, ident: &Ident) -> String {
        let name = ident.unraw().to_string();
        self.rename_all.map(|rename| rename(&name)).unwrap_or(name)
    }
}

impl MethodOptions {
    pub(crate) fn read(attrs: &[Attribute]) -> Result<Self> {
        let mut options = Self::default();
        for attr in attrs {
            attr.parse_nested_meta(|meta| {
                match key(&meta).as_str() {
                    "name" => options.name = Some(wire_name(&meta)?),
                    "idempotent" => options.idempotent = true,
                    "oneway" => options.oneway = true,
                    "action" => options.action = Some(text(&meta)?),
                    "response" => options.response = Some(text(&meta)?),
                    "result" => options.result = Some(text(&meta)?),
                    "inline_result" => options.inline_result = true,
                    "inline_params" => options.inline_params = true,
                    _ => {
                        let known =
                            "name, idempotent, oneway, action, response, result, inline_result";
                        return Err(unknown(&meta, "a method", known));
                    }
                }
                Ok(())
            })?;
        }
        Ok(options)
    }
}

/// The wire name that `attrs` give a parameter.
pub(crate) fn param_name(attrs: &[Attribute]) -> Result<Option<String>> {
    let mut name = None;
    for attr in attrs {
        attr.parse_nested_meta(|meta| match key(&meta).as_str() {
            "name" => wire_name(&meta).map(|found| name = Some(found)),
            _ => Err(unknown(&meta, "a parameter", "name")),
        })?;
    }
    Ok(name)
}

/// Removes and returns the `#[farcall(…)]` attributes.
pub(crate) fn take_ours(attrs: &mut Vec<Attribute>) -> Vec<Attribute> {
    attrs.extract_if(.., |attr| attr.path().is_ident("farcall")).collect()
}

fn key(meta: &ParseNestedMeta<'_>) -> String {
    meta.path.get_ident().map(Ident::to_string).unwrap_or_default()
}

fn unknown(meta: &ParseNestedMeta<'_>, place: &str, known: &str) -> Error {
    meta.error(format_args!("unknown option; {place} takes: {known}"))
}

fn text(meta: &ParseNestedMeta<'_>) -> Result<String> {
    Ok(meta.value()?.parse::<LitStr>()?.value())
}

fn wire_name(meta: &ParseNestedMeta<'_>) -> Result<String> {
    let name: LitStr = meta.value()?.parse()?;
    if name.value().is_empty() {
        return Err(Error::new(
            name.span(),
            "a name cannot be empty; for no prefix, write `prefix = \"\"`",
        ));
    }
    Ok(name.value())
}

fn list<T: Parse>(meta: &ParseNestedMeta<'_>) -> Result<Vec<T>> {
    let items;
    syn::parenthesized!(items in meta.input);
    Ok(items.parse_terminated(T::parse, Token![,])?.into_iter().collect())
}

fn casing(name: &LitStr) -> Result<fn(&str) -> String> {
    match name.value().as_str() {
        "camelCase" => Ok(str::to_lower_camel_case),
        "PascalCase" => Ok(str::to_upper_camel_case),
        "snake_case" => Ok(str::to_snake_case),
        "kebab-case" => Ok(str::to_kebab_case),
        _ => Err(Error::new(name.span(), "write camelCase, PascalCase, snake_case or kebab-case")),
    }
}
