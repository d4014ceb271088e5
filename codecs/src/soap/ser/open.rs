//! Compounds whose start tag is settled only by their content: a dynamic value of a derived type,
//! a wildcard, and an array of SOAP encoding.

use std::borrow::Cow;

use farcall_core::schema::{EnumKind, XmlPlace};
use serde::Serialize;

use super::compound::{Compound, Form, irregular};
use super::names::{is_own_prefix, type_of};
use super::slot::{Role, Slot};
use super::{Encoder, Soap};
use crate::soap::element::{Element, XML_KEY, XMLNS, name_from};
use crate::soap::encoding::ENCODINGS;
use crate::soap::mapping::{Complex, Kind, Member, Shape, split_expanded};
use crate::xml::{self, Error, Result, XSD, quoted};

impl<'e, 'a> Compound<'e, 'a> {
    /// Opens an undecided element by its first member, and says whether that has been used up.
    pub(super) fn decide<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result<bool> {
        let Form::Undecided(member, complex) = self.form else { return Ok(false) };
        if complex.kind == Kind::Xml && name == XML_KEY {
            let element = Element::parse(&self.encoder.text_of(name, value)?)?;
            let name = if member.place == XmlPlace::Group { element.name() } else { &member.name };
            // A header block has attributes of SOAP's own in its start tag.
            let markup = member.open.find(' ').map_or("", |at| &member.open[at..]);
            self.form = Form::Fields(&[]);
            return element.write(self.encoder.out, name, markup).map(|()| true);
        }
        let ty = (name == EnumKind::TYPE).then(|| self.encoder.text_of(name, value)).transpose()?;
        self.open_undecided(ty.as_deref()).map(|()| ty.is_some())
    }

    pub(super) fn open_undecided(&mut self, ty: Option<&str>) -> Result<()> {
        let Form::Undecided(member, complex) = self.form else { return Ok(()) };
        let encoder = &mut *self.encoder;
        if complex.kind == Kind::Derived {
            let variant = derived_variant(complex, ty)?;
            let shape = &encoder.mapping[variant.shape];
            let record =
                shape.complex(Kind::Record).ok_or_else(|| Error::new("expected a struct"))?;
            encoder.start_typed(member, shape, encoder.role_of(complex, variant))?;
            self.form = Form::Fields(&record.members);
        } else {
            self.form = Form::Keys;
            if member.place == XmlPlace::Group {
                return Ok(());
            }
            encoder.start(member);
            match (ty.map(name_from), encoder.encoding) {
                (Some(ty), _) => encoder.name_type(&ty.namespace, &ty.local)?,
                (_, Some(version)) => encoder.name_type(version.encoding_namespace(), "Struct")?,
                _ => {}
            }
        }
        encoder.push(">");
        (self.content, self.close) = (encoder.out.len(), Cow::Borrowed(&*member.close));
        Ok(())
    }

    /// Writes one of the attributes that a wildcard admits.
    pub(super) fn wild_attribute<T: Serialize + ?Sized>(
        &mut self,
        name: &str,
        value: &T,
    ) -> Result<()> {
        let value = self.encoder.text_of(name, value)?;
        match split_expanded(name).unwrap_or(("", name)) {
            (XMLNS, prefix) if !is_own_prefix(prefix) => {
                xml::write_named_attribute(self.encoder.out, "xmlns", prefix, &value)
            }
            (XMLNS, prefix) | ("", prefix @ "xmlns") => {
                Err(Error::new(format_args!("the prefix {} is taken", quoted(prefix))))
            }
            (namespace, local) => self.encoder.attribute(namespace, local, &value),
        }
    }

    /// Writes an item, or a row, of an array or of a list of words.
    pub(super) fn counted<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.next += 1;
        match self.form {
            Form::Words(word) => {
                self.encoder.push(if self.next > 1 { " " } else { "" });
                let start = self.encoder.out.len();
                value.serialize(Slot::new(self.encoder, word, Role::Single))?;
                let word = &self.encoder.out[start..];
                // Any other white space has been written as a character reference.
                if word.is_empty() || word.contains(&b' ') || word.windows(2).any(|it| it == b"&#")
                {
                    return Err(Error::new("an item of an xs:list is empty, or has white space"));
                }
            }
            Form::Array { item, inner: 0, .. } => {
                value.serialize(Slot::new(self.encoder, item, Role::Single))?;
            }
            Form::Array { item, inner, .. } => {
                self.encoder.row.clear();
                value.serialize(Slot::new(self.encoder, item, Role::Row(inner - 1)))?;
                let (row, first) = (&mut self.encoder.row, &mut irregular(&mut self.irregular).row);
                if row.is_empty() || self.next > 1 && row != first {
                    return Err(Error::new("the rows of an array must be lists of one length"));
                }
                std::mem::swap(row, first);
            }
            _ => unreachable!("only these forms count their items"),
        }
        Ok(())
    }

    /// Gives an array its type and its sizes, or hands those of a row to the array.
    pub(super) fn end_array(&mut self, item: &Member, inner: u8, is_row: bool) -> Result<()> {
        let mut sizes = vec![self.next];
        sizes.extend(self.irregular.iter().flat_map(|irregular| &irregular.row));
        sizes.resize(usize::from(inner) + 1, 0);
        let (encoder, written) = (&mut *self.encoder, self.content);
        if is_row {
            encoder.row = sizes;
            return Ok(());
        }
        let (version, end) = (encoder.encoding.unwrap_or(Soap::V11), encoder.out.len());
        let encoding = version.encoding_namespace();
        let ty = match type_of(&encoder.mapping[item.shape], item.xsd_type.as_ref()) {
            Some((namespace, "Array")) if ENCODINGS.contains(&namespace) => (encoding, "Array"),
            ty => ty.unwrap_or((XSD, "anyType")),
        };
        let (ty, sizes) = (encoder.prefixed(ty.0, ty.1), sizes.iter().map(usize::to_string));
        let sizes: Vec<_> = sizes.collect();
        if encoder.encoding.is_some() {
            encoder.name_type(encoding, "Array")?;
        }
        if version == Soap::V11 {
            encoder.attribute(encoding, "arrayType", &format!("{ty}[{}]", sizes.join(",")))?;
        } else {
            encoder.attribute(encoding, "itemType", &ty)?;
            encoder.attribute(encoding, "arraySize", &sizes.join(" "))?;
        }
        encoder.move_back(end, written - 1);
        Ok(())
    }
}

impl Encoder<'_> {
    /// The text that the member `name` must be.
    fn text_of<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result<String> {
        value.serialize(Slot::new(self, &Member::blank(), Role::Key))?;
        self.key.take().ok_or_else(|| Error::new(format_args!("{} must be text", quoted(name))))
    }

    /// A literal message does not name the type that the schema declares.
    pub(super) fn role_of(&self, derived: &Complex, variant: &Member) -> Role {
        let is_declared = variant.name == derived.name && self.encoding.is_none();
        if is_declared { Role::Single } else { Role::Derived }
    }
}

/// The variant that `$type` names, or with no name the declared type.
fn derived_variant<'m>(derived: &'m Complex, ty: Option<&str>) -> Result<&'m Member> {
    let is_it = |Member { name, .. }: &&Member| match ty.map(|ty| split_expanded(ty).ok_or(ty)) {
        Some(Ok((namespace, local))) => name.local == local && name.namespace == namespace,
        Some(Err(local)) => name.local == local,
        None => *name == derived.name,
    };
    derived.members.iter().find(is_it).ok_or_else(|| match ty {
        Some(ty) => Error::new(format_args!("{} is no type of {}", quoted(ty), derived.name.local)),
        None => Error::new(format_args!("{} is abstract: put \"$type\" first", derived.name.local)),
    })
}

/// Whether a value of `shape` says its own type.
pub(super) fn is_any(shape: &Shape, member: &Member) -> bool {
    matches!(shape, Shape::Any)
        || member.place == XmlPlace::Element && shape.complex(Kind::Xml).is_some()
}
