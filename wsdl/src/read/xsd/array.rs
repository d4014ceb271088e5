//! The arrays of SOAP encoding, as WSDL 1.1 declares them in its section 2.2.

use farcall_core::schema::{Type, TypeId, XmlValue};

use super::{Definition, Types, complex};
use crate::read::Result;
use crate::read::node::{ENCODING_11, Name, Node};

const ARRAY: Name<'_> = Name { namespace: ENCODING_11, local: "Array" };

/// The name of the items' type, the dimensions of each array around them, and where that is said.
type Items<'a> = (Name<'a>, Vec<usize>, Node<'a>);

impl<'a> Types<'a> {
    /// The array that the complex type `node` is, if it is one.
    pub(super) fn array(&mut self, node: Node<'a>) -> Result<Option<TypeId>> {
        let Some(step) = complex::derivation(node) else { return Ok(None) };
        let inherited = match self.definition(step.reference("base")?, step)? {
            Definition::Array => None,
            Definition::Complex(base) => match self.within(node, |types| types.array(base))? {
                None => return Ok(None),
                inherited => inherited,
            },
            _ => return Ok(None),
        };
        match (items(step)?, inherited) {
            (Some(items), _) => self.within(node, |types| types.array_of(items)).map(Some),
            (None, Some(inherited)) => Ok(Some(inherited)),
            (None, None) => self.untyped_array(step).map(Some),
        }
    }

    pub(super) fn untyped_array(&mut self, user: Node<'a>) -> Result<TypeId> {
        self.array_of((Name::ANY_TYPE, vec![1], user))
    }

    fn array_of(&mut self, (mut name, ranks, user): Items<'a>) -> Result<TypeId> {
        let (mut ty, _) = self.declared_type(self.definition(name, user)?, user)?;
        let too_many = || user.error("an array may have at most 32 dimensions");
        if ranks.iter().sum::<usize>() > 32 {
            return Err(too_many());
        }
        for rank in ranks {
            let dimensions = rank.try_into().map_err(|_| too_many())?;
            ty = self.add(Type::Xml(XmlValue::Array {
                item: ty,
                item_type: name.into(),
                dimensions,
            }));
            name = ARRAY;
        }
        Ok(ty)
    }
}

fn items(step: Node<'_>) -> Result<Option<Items<'_>>> {
    let said = |local| {
        step.all("attribute").find_map(|node| node.extension_attribute(local).zip(Some(node)))
    };
    if let Some((text, node)) = said("arrayType") {
        let mut parts = text.split('[');
        let name = node.resolve(parts.next().unwrap_or_default().trim())?;
        let ranks: Vec<_> = parts.map(|rank| rank.split(',').count()).collect();
        return Ok(Some((name, if ranks.is_empty() { vec![1] } else { ranks }, node)));
    }
    if let Some((text, node)) = said("itemType") {
        let rank = said("arraySize").map_or(1, |(size, _)| size.split_whitespace().count().max(1));
        return Ok(Some((node.resolve(text)?, vec![rank], node)));
    }
    let element = step.children().find_map(|compositor| compositor.child("element"));
    let typed = element.filter(|element| element.get("type").is_some());
    typed.map(|node| Ok((node.reference("type")?, vec![1], node))).transpose()
}
