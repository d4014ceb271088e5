//! A service trait, checked and with its wire names worked out.

use syn::{Attribute, Ident, ItemTrait, Type};

use crate::options::{MethodOptions, ServiceOptions};

pub(crate) struct Service {
    /// The trait as written, less our attributes.
    pub(crate) item: ItemTrait,
    pub(crate) options: ServiceOptions,
    pub(crate) wire_name: String,
    pub(crate) doc: Vec<syn::Expr>,
    /// The methods without a mistake.
    pub(crate) methods: Vec<Method>,
    pub(crate) refused: Vec<Refused>,
}

/// A method with a mistake.
pub(crate) struct Refused {
    pub(crate) ident: Ident,
    pub(crate) cfgs: Vec<Attribute>,
    /// How many arguments its callers give.
    pub(crate) arguments: usize,
    pub(crate) mistake: syn::Error,
}

pub(crate) struct Method {
    pub(crate) ident: Ident,
    pub(crate) options: MethodOptions,
    pub(crate) wire_name: String,
    /// With the service's prefix: `Shop.add`.
    pub(crate) full_name: String,
    pub(crate) doc: Vec<syn::Expr>,
    pub(crate) cfgs: Vec<Attribute>,
    /// Those that the client's method repeats: documentation and deprecation.
    pub(crate) client_attrs: Vec<Attribute>,
    pub(crate) params: Vec<Param>,
    pub(crate) returns: Returns,
}

pub(crate) struct Param {
    pub(crate) ident: Ident,
    pub(crate) ty: Type,
    pub(crate) role: Role,
}

pub(crate) enum Role {
    /// An argument on the wire.
    Value { wire_name: String, passing: Passing },
    /// `Stream<T>`, with its `T`.
    Stream(Type),
    /// `&Context`.
    Context,
}

/// How a handler is given an argument, which is always decoded into an owned value.
pub(crate) enum Passing {
    Owned(Type),
    /// A reference to this owned type, or to what it dereferences to.
    Borrowed(Type),
    /// An `Option` of a borrowed argument.
    Optional(Box<Passing>),
    /// A slice of borrowed arguments: `&[&str]`.
    Slice(Box<Passing>),
}

pub(crate) enum Returns {
    /// Spelled as a type that cannot be a `Result`.
    Plain(Type),
    /// Spelled `Result<T, E>`.
    Result(Type, Box<Type>),
    /// Any other name, which may be an alias of `Result`. The compiler is asked.
    Named(Type),
}

impl Method {
    /// The arguments on the wire, with their names there.
    pub(crate) fn values(&self) -> impl DoubleEndedIterator<Item = (&Param, &str, &Passing)> {
        self.params.iter().filter_map(|param| match &param.role {
            Role::Value { wire_name, passing } => Some((param, wire_name.as_str(), passing)),
            _ => None,
        })
    }

    /// The stream parameter, and the type of its items.
    pub(crate) fn stream(&self) -> Option<(&Param, &Type)> {
        self.params.iter().find_map(|param| match &param.role {
            Role::Stream(item) => Some((param, item)),
            _ => None,
        })
    }
}
