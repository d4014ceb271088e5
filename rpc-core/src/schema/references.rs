//! The type ids in a schema.

use super::{Schema, Type, TypeId, XmlValue};

impl Type {
    /// The types that this one is made of.
    pub fn parts(&self) -> Vec<TypeId> {
        match self {
            Self::Option(part)
            | Self::List(part)
            | Self::Newtype(_, part)
            | Self::Xml(XmlValue::Words(part) | XmlValue::Array { item: part, .. }) => vec![*part],
            Self::Tuple(items) => items.clone(),
            Self::Map(key, value) => vec![*key, *value],
            Self::Struct(record) => record.fields.iter().map(|field| field.ty).collect(),
            Self::Enum(choice) => {
                choice.variants.iter().filter_map(|variant| variant.content).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Schema {
    /// Whether every [`TypeId`] in it is one of its types. Check a schema from elsewhere before
    /// using it, since indexing by any other id panics.
    pub fn has_all_its_types(&self) -> bool {
        let of_methods = self.methods.iter().flat_map(|method| {
            [Some(method.params), method.stream_param, Some(method.result), method.error]
                .into_iter()
                .flatten()
        });
        let of_headers =
            self.xml.headers.iter().chain(&self.xml.reply_headers).map(|header| header.ty);
        let mut all = of_methods.chain(of_headers).chain(self.types.iter().flat_map(Type::parts));
        all.all(|ty| ty.index() < self.types.len())
    }
}

impl AsRef<Self> for Schema {
    fn as_ref(&self) -> &Self {
        self
    }
}
