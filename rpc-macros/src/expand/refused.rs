//! Stand-ins for what has a mistake, so that its callers get no errors of their own.
//!
//! The mistake's `compile_error!` is the constant of a `Checked` type. The compiler reports it once,
//! and then accepts any use of that type in silence.

use proc_macro2::TokenStream;
use quote::quote;

use super::{type_name, with_send_futures};
use crate::model::{Refused, Service};

/// The trait, with a client and a server that take any call.
pub(crate) fn refused_service(service: &Service, mistake: syn::Error) -> TokenStream {
    let (item, vis) = (with_send_futures(service.item.clone()), &service.item.vis);
    let (client, server) = (type_name(service, "Client"), type_name(service, "Server"));
    let mistake = failed_type(&mistake);
    let of_methods = service.refused.iter().map(|method| method.mistake.to_compile_error());
    quote! {
        #item
        #vis type #client = #mistake;
        #vis type #server = #client;
        #(#of_methods)*
    }
}

/// A method of the client for each that was refused.
pub(super) fn methods(service: &Service) -> TokenStream {
    let client = type_name(service, "Client");
    let stand_in = |Refused { ident, cfgs, arguments, mistake }: &Refused| {
        let mistake = failed_type(mistake);
        let params = (0..*arguments).map(|_| quote!(_: __Mistake));
        quote! {
            const _: () = {
                type __Mistake = #mistake;

                #(#cfgs)*
                impl<__C> #client<__C> {
                    pub fn #ident(&self, #(#params),*) -> __Mistake {
                        loop {}
                    }
                }
            };
        }
    };
    service.refused.iter().map(stand_in).collect()
}

fn failed_type(mistake: &syn::Error) -> TokenStream {
    let mistake = mistake.to_compile_error();
    quote!(::farcall::__private::Checked<(), { #mistake }>)
}
