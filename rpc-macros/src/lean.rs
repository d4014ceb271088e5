//! A `Deserialize` derive that expands to a fraction of serde's. `farcall::lean` does the work.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::{
    Attribute, Data, DataEnum, DeriveInput, Error, Fields, FieldsNamed, Ident, LitStr, Result,
};

use crate::spelling;

pub(crate) fn derive(input: &DeriveInput) -> Result<TokenStream> {
    let (ident, name) = (&input.ident, input.ident.to_string());
    let is_plain = input.generics.params.is_empty() && serde_attrs(&input.attrs).next().is_none();
    let (described, entry, body) = match &input.data {
        Data::Struct(syn::DataStruct { fields: Fields::Named(fields), .. }) if is_plain => {
            (quote!(Record), quote!(read_record), record(fields)?)
        }
        Data::Enum(choice) if is_plain => (quote!(Choice), quote!(read_choice), variants(choice)?),
        _ => return Err(unsupported(ident.span())),
    };
    Ok(quote! {
        #[automatically_derived]
        impl ::farcall::lean::#described for #ident {
            const NAME: &'static str = #name;
            #body
        }

        #[automatically_derived]
        impl<'de> ::serde::Deserialize<'de> for #ident {
            fn deserialize<__D: ::serde::Deserializer<'de>>(from: __D) -> ::core::result::Result<Self, __D::Error> {
                ::farcall::lean::#entry(from)
            }
        }
    })
}

fn record(fields: &FieldsNamed) -> Result<TokenStream> {
    let (mut names, mut starts, mut arms, mut values) = (vec![], vec![], vec![], vec![]);
    for (index, field) in fields.named.iter().enumerate() {
        let ident = field.ident.as_ref().expect("the fields are named");
        let (name, has_default) = options(ident, &field.attrs)?;
        let slot = format_ident!("__{index}");
        let is_required = !has_default && spelling::argument_of(&field.ty, "Option").is_none();
        starts.push(match has_default {
            true => quote!(let mut #slot = ::core::default::Default::default();),
            false => quote!(let mut #slot = ::core::option::Option::None;),
        });
        if is_required {
            arms.push(quote!(#index => ::farcall::lean::read_some(map, &mut #slot),));
            values.push(quote!(#ident: ::farcall::lean::required::<_, __A::Error>(#slot, #name)?));
        } else {
            arms.push(quote!(#index => ::farcall::lean::read_into(map, &mut #slot),));
            values.push(quote!(#ident: #slot));
        }
        names.push(name);
    }
    let count = names.len();
    Ok(quote! {
        const FIELDS: &'static [&'static str] = &[#(#names),*];

        fn read<'de, __A: ::serde::de::MapAccess<'de>>(map: &mut __A) -> ::core::result::Result<Self, __A::Error> {
            #(#starts)*
            let mut seen = [false; #count];
            let mut keys = ::farcall::lean::Keys::new(<Self as ::farcall::lean::Record>::FIELDS, &mut seen);
            while let ::core::option::Option::Some(index) = keys.next(map)? {
                match index {
                    #(#arms)*
                    _ => ::farcall::lean::skip(map),
                }?;
            }
            ::core::result::Result::Ok(Self { #(#values),* })
        }
    })
}

fn variants(choice: &DataEnum) -> Result<TokenStream> {
    let (mut names, mut newtypes, mut units) = (vec![], vec![], vec![]);
    for (index, syn::Variant { ident, attrs, fields, .. }) in choice.variants.iter().enumerate() {
        names.push(options(ident, attrs)?.0);
        match fields {
            Fields::Unit => units.push(quote!(#index => Self::#ident,)),
            Fields::Unnamed(content) if content.unnamed.len() == 1 => {
                newtypes.push(quote!(#index => ::farcall::lean::newtype(content, Self::#ident),));
            }
            _ => return Err(unsupported(ident.span())),
        }
    }
    let unreachable = quote!(::core::unreachable!());
    let rest = match units[..] {
        [] => unreachable,
        _ => quote!(content.unit_variant().map(|()| match index { #(#units)* _ => #unreachable })),
    };
    Ok(quote! {
        const VARIANTS: &'static [&'static str] = &[#(#names),*];

        #[allow(unused_variables)]
        fn read<'de, __A: ::serde::de::VariantAccess<'de>>(index: usize, content: __A) -> ::core::result::Result<Self, __A::Error> {
            match index { #(#newtypes)* _ => #rest }
        }
    })
}

fn serde_attrs(attrs: &[Attribute]) -> impl Iterator<Item = &Attribute> {
    attrs.iter().filter(|attr| attr.path().is_ident("serde"))
}

/// The name on the wire, and whether there is a `default`.
fn options(ident: &Ident, attrs: &[Attribute]) -> Result<(String, bool)> {
    let (mut name, mut has_default) = (syn::ext::IdentExt::unraw(ident).to_string(), false);
    for attr in serde_attrs(attrs) {
        attr.parse_nested_meta(|meta| {
            match meta.path.require_ident()?.to_string().as_str() {
                "rename" => name = meta.value()?.parse::<LitStr>()?.value(),
                "default" => has_default = true,
                "skip_serializing_if" => _ = meta.value()?.parse::<LitStr>()?,
                _ => return Err(unsupported(ident.span())),
            }
            Ok(())
        })?;
    }
    Ok((name, has_default))
}

fn unsupported(span: Span) -> Error {
    Error::new(span, "this derive reads only what Farcall generates: use `serde::Deserialize` here")
}
