//! Generates the code of the vendor that `FARCALL_VENDOR` names, and a proxy for each service.

use std::path::PathBuf;
use std::{env, fs};

use farcall_wsdl::rust::{BuildError, Generator};
use quote::{format_ident, quote};
use syn::{FnArg, ItemTrait, TraitItem};

#[path = "src/vendor.rs"]
mod vendor;

fn main() -> Result<(), BuildError> {
    for variable in ["FARCALL_TEST_DATA", "FARCALL_VENDOR", "FARCALL_ONLY"] {
        println!("cargo::rerun-if-env-changed={variable}");
    }
    Generator::new(&vendor::import()?).build("generated.rs")?;
    let directory = PathBuf::from(env::var("OUT_DIR")?);
    let code = fs::read_to_string(directory.join("generated.rs"))?;
    // Only the traits are parsed, so that the time that is reported is the compiler's.
    let traits = code.split("\npub trait ").skip(1).filter_map(|rest| rest.split_once("\n}\n"));
    let proxies = traits.map(|(body, _)| syn::parse_str(&format!("trait {body} }}")).map(proxy));
    let proxies = proxies.collect::<Result<Vec<_>, _>>()?.join(",");
    Ok(fs::write(directory.join("proxies.rs"), format!("[{proxies}]"))?)
}

/// A function from a transport to a server that passes each call on to it, through the client.
fn proxy(service: ItemTrait) -> String {
    let name = service.ident;
    let (client, server) = (format_ident!("{name}Client"), format_ident!("{name}Server"));
    let methods = service.items.into_iter().filter_map(|item| {
        let TraitItem::Fn(syn::TraitItemFn { mut sig, .. }) = item else { return None };
        let mut arguments = Vec::new();
        for input in &mut sig.inputs {
            let FnArg::Typed(syn::PatType { attrs, pat, ty, .. }) = input else { continue };
            attrs.clear();
            if quote!(#ty).to_string() == quote!(&farcall::Context).to_string() {
                **pat = syn::parse_quote!(_);
            } else {
                arguments.push(pat.clone());
            }
        }
        let method = &sig.ident;
        Some(quote!(#sig { self.0.#method(#(#arguments),*).await }))
    });
    let function = quote!(|transport| {
        #[allow(unused_imports)]
        use {crate::generated::*, farcall::xsd};
        struct __Proxy(#client);
        impl #name for __Proxy { #(#methods)* }
        #server::new(__Proxy(farcall::Stub::over(transport))).into()
    });
    function.to_string()
}
