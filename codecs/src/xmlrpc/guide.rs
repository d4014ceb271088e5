//! The schema, walked beside serde's calls, for what those calls do not say.

use farcall_core::codec::Message;
use farcall_core::schema::{Enum, Field, Schema, Struct, Text, Type, TypeId};

/// The type of one value, with its options and newtypes taken off.
///
/// A step that the type does not have leads to [`Type::Any`], never to an error: serde decides.
#[derive(Clone, Copy)]
pub(super) struct Guide<'s> {
    schema: &'s Schema,
    pub(super) ty: &'s Type,
}

impl<'s> Guide<'s> {
    pub(super) fn of(message: &Message<'s>) -> Self {
        Self::new(message.schema, message.ty())
    }

    pub(super) fn new(schema: &'s Schema, ty: TypeId) -> Self {
        Self { schema, ty: &Type::Any }.step(Some(ty))
    }

    #[inline]
    fn step(self, mut to: Option<TypeId>) -> Self {
        // Bounded, since a wrapper can hold a box of itself.
        for _ in 0..self.schema.types.len() {
            match to.map(|id| &self.schema[id]) {
                Some(Type::Option(inner) | Type::Newtype(_, inner)) => to = Some(*inner),
                Some(ty) => return Self { ty, ..self },
                None => break,
            }
        }
        Self { ty: &Type::Any, ..self }
    }

    /// The item, or the argument, at `index`.
    #[inline]
    pub(super) fn item(self, index: usize) -> Self {
        self.step(match self.ty {
            Type::List(item) => Some(*item),
            Type::Tuple(items) => items.get(index).copied(),
            _ => self.field_at(index).map(|param| param.ty),
        })
    }

    /// The value of the member `name`, which is likely to be the one at `index`, and whether its
    /// absence is read as `None`.
    #[inline]
    pub(super) fn member(self, name: &str, index: usize) -> (Self, bool) {
        let ty = match self.ty {
            Type::Struct(Struct { fields, .. }) => {
                let predicted = fields.get(index).filter(|field| field.name == name);
                let search = || fields.iter().find(|f| is_called(name, &f.name, &f.aliases));
                let field = predicted.or_else(search);
                return (self.step(field.map(|f| f.ty)), field.is_some_and(|f| f.defaults_to_none));
            }
            Type::Map(_, value) => Some(*value),
            Type::Enum(Enum { variants, .. }) => variants
                .iter()
                .find(|v| is_called(name, &v.name, &v.aliases))
                .and_then(|v| v.content),
            _ => None,
        };
        (self.step(ty), false)
    }

    pub(super) fn field_at(self, index: usize) -> Option<&'s Field> {
        if let Type::Struct(params) = self.ty { params.fields.get(index) } else { None }
    }

    pub(super) fn is_unknown(self) -> bool {
        matches!(self.ty, Type::Any)
    }

    /// What text of this type stands for. Where the schema cannot see, `rust_type` may tell.
    #[inline]
    pub(super) fn text(self, rust_type: &str) -> Text {
        match self.ty {
            Type::Text(kind) => *kind,
            Type::Any => super::date::kind_of(rust_type),
            _ => Text::Plain,
        }
    }
}

fn is_called(wanted: &str, name: &str, aliases: &[String]) -> bool {
    name == wanted || aliases.iter().any(|alias| alias == wanted)
}
