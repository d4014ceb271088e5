//! The content model of a complex type, with its references followed and needless nesting removed.

use std::rc::Rc;

use super::{Element, Types, family};
use crate::read::Result;
use crate::read::definitions::Kind;
use crate::read::node::Node;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::read) struct Occurs {
    pub(super) min: u32,
    pub(super) max: u32,
}

impl Occurs {
    pub(in crate::read) const ONCE: Self = Self { min: 1, max: 1 };
    pub(super) const OPTIONAL: Self = Self { min: 0, max: 1 };
    pub(super) const ANY: Self = Self { min: 0, max: u32::MAX };

    fn of(node: Node<'_>) -> Result<Self> {
        let count = |attribute| match node.get(attribute) {
            None => Ok(1),
            Some("unbounded" | "*") => Ok(u32::MAX),
            Some(text) => match text.parse::<u128>() {
                Ok(count) => Ok(count.try_into().unwrap_or(u32::MAX)),
                Err(_) => Err(node.error(format_args!("`{text}` is not a valid {attribute}"))),
            },
        };
        Ok(Self { min: count("minOccurs")?, max: count("maxOccurs")? })
    }

    fn times(self, other: Self) -> Self {
        Self { min: self.min.saturating_mul(other.min), max: self.max.saturating_mul(other.max) }
    }

    pub(super) fn is_unbounded(self) -> bool {
        self.max == u32::MAX
    }
}

/// Its `occurs.min` is 0 whenever it can match nothing.
#[derive(Clone)]
pub(super) struct Particle<'a> {
    pub(super) occurs: Occurs,
    pub(super) term: Term<'a>,
}

#[derive(Clone)]
pub(super) enum Term<'a> {
    Element(Rc<Element<'a>>),
    Sequence(Rc<Group<'a>>),
    Choice(Rc<Group<'a>>),
}

/// Two or more particles.
pub(super) struct Group<'a> {
    /// The compositor, or the head of a substitution group.
    pub(super) node: Node<'a>,
    pub(super) particles: Vec<Particle<'a>>,
}

impl<'a> Types<'a> {
    /// `None` if `node` allows no element at all.
    pub(super) fn particle(&mut self, node: Node<'a>) -> Result<Option<Particle<'a>>> {
        let occurs = Occurs::of(node)?;
        if occurs.max == 0 {
            return Ok(None);
        }
        let particle = self.within(node, |types| match node.tag() {
            "element" if node.get("ref").is_some() => types.referenced_element(node, occurs),
            "element" => types.element(node).map(once).map(Some),
            "any" => types.wildcard(node).map(once).map(Some),
            "group" => {
                let group = types.definitions.follow(node, "ref", Kind::Group)?;
                group.children().next().map_or(Ok(None), |compositor| types.particle(compositor))
            }
            "sequence" | "all" | "choice" => {
                let particles = node.children().map(|child| types.particle(child));
                Ok(compose(node, particles.collect::<Result<_>>()?))
            }
            _ => Err(node.unsupported()),
        })?;
        Ok(particle.map(|inner| Particle { occurs: inner.occurs.times(occurs), ..inner }))
    }

    /// The element that `usage` refers to, or the choice of all that may stand for it.
    fn referenced_element(
        &mut self,
        usage: Node<'a>,
        occurs: Occurs,
    ) -> Result<Option<Particle<'a>>> {
        if let Some(head) = self.definitions.get(Kind::Element, usage.reference("ref")?, usage) {
            let members = self.concrete(family(head, &self.substitutes))?;
            if members.is_empty() && occurs.min == 0 {
                return Ok(None);
            }
            if !members.is_empty() && members != [head] {
                let member =
                    |node| self.within(node, |types| types.element(node).map(once).map(Some));
                return Ok(compose(head, members.into_iter().map(member).collect::<Result<_>>()?));
            }
        }
        let element = self.element_ref(usage, "ref")?;
        self.documented(element, usage).map(once).map(Some)
    }
}

fn once(element: Element<'_>) -> Particle<'_> {
    Particle { occurs: Occurs::ONCE, term: Term::Element(Rc::new(element)) }
}

fn compose<'a>(node: Node<'a>, children: Vec<Option<Particle<'a>>>) -> Option<Particle<'a>> {
    let is_choice = !matches!(node.tag(), "sequence" | "all");
    let is_emptiable =
        |child: &Option<Particle<'_>>| child.as_ref().is_none_or(|child| child.occurs.min == 0);
    let is_emptiable = if is_choice {
        children.iter().any(is_emptiable)
    } else {
        children.iter().all(is_emptiable)
    };
    let occurs = if is_emptiable { Occurs::OPTIONAL } else { Occurs::ONCE };
    let mut particles: Vec<_> = children.into_iter().flatten().collect();
    if particles.len() < 2 {
        return particles.pop().map(|only| Particle { occurs: only.occurs.times(occurs), ..only });
    }
    let group = Rc::new(Group { node, particles });
    Some(Particle {
        occurs,
        term: if is_choice { Term::Choice(group) } else { Term::Sequence(group) },
    })
}
