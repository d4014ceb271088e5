//! Which part of an imported type's content model a child stands for.

use std::borrow::Cow;

use farcall_core::schema::{Text, XmlPlace};

use super::{Decoder, Found, Source};
use crate::soap::mapping::{Complex, Kind, Member, Occurs, Shape, Simple};
use crate::xml::{Error, Result, XSI, quoted};

/// Groups nest, but in a valid schema never in themselves.
const MOST_GROUPS: usize = 24;

/// How well a member fits the child that is next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Not,
    /// Many stacks put elements in the wrong namespace.
    ByLocalName,
    ByWildcard,
    Exactly,
}

/// A member, with what it takes to tell where its elements end.
#[derive(Clone, Copy)]
pub(super) struct Particle<'a> {
    pub(super) member: &'a Member,
    /// All the members of the element that the reader is in.
    pub(super) siblings: &'a [Member],
    /// The place among those of the member, or of the outermost group around it.
    pub(super) place: usize,
    pub(super) is_mixed: bool,
}

impl<'a> Particle<'a> {
    /// The one member of its element.
    pub(super) fn only(member: &'a Member) -> Self {
        Self { member, siblings: std::slice::from_ref(member), place: 0, is_mixed: false }
    }
}

impl<'a> Decoder<'a> {
    /// Enters the next child, to be given by [`child`](Self::child). Mixed text before it is kept.
    pub(super) fn peek(&mut self, is_mixed: bool) -> Result<Option<&'a str>> {
        if self.peeked.is_none() && is_mixed {
            let (text, child) = self.reader.step()?;
            (self.loose, self.peeked) = (Some(text).filter(|text| !text.is_empty()), Some(child));
        }
        self.child().inspect(|child| self.peeked = Some(*child))
    }

    /// Passes over the child that was peeked at.
    pub(super) fn pass(&mut self) -> Result<()> {
        self.peeked = None;
        self.reader.skip()
    }

    /// How well `member` can start with what was peeked at.
    pub(super) fn fit(&self, member: &Member) -> Fit {
        self.fit_within(member, true, MOST_GROUPS)
    }

    /// How well any part of any of `members` fits what was peeked at.
    pub(super) fn best_fit(&self, members: &[Member]) -> Fit {
        let fits = members.iter().map(|member| self.fit_within(member, false, MOST_GROUPS));
        fits.max().unwrap_or(Fit::Not)
    }

    fn fit_within(&self, member: &Member, only_start: bool, groups: usize) -> Fit {
        if self.loose.is_some() {
            let is_text = member.holds_text || member.place == XmlPlace::Text;
            return if is_text { Fit::Exactly } else { Fit::Not };
        }
        match (self.peeked.flatten(), member.place, &self.mapping[member.shape]) {
            (Some(local), XmlPlace::Element, _) if local == member.name.local => {
                match self.reader.namespace() == Some(&member.name.namespace) {
                    true => Fit::Exactly,
                    false => Fit::ByLocalName,
                }
            }
            (Some(_), XmlPlace::Group, Shape::Complex(any)) if any.kind == Kind::Xml => {
                Fit::ByWildcard
            }
            (Some(_), XmlPlace::Group, Shape::Complex(group)) if groups > 0 => {
                let mut best = Fit::Not;
                for inner in &group.members {
                    best = best.max(self.fit_within(inner, only_start, groups - 1));
                    let is_last = only_start && group.kind == Kind::Record && inner.is_required;
                    if best == Fit::Exactly || is_last {
                        break;
                    }
                }
                best
            }
            _ => Fit::Not,
        }
    }

    /// The first of `candidates` that fits best, and how well.
    pub(super) fn fittest<T>(
        &self,
        candidates: impl Iterator<Item = (T, &'a Member)>,
    ) -> Option<(Fit, T)> {
        let mut best = None::<(Fit, T)>;
        for (candidate, member) in candidates {
            match self.fit(member) {
                Fit::Exactly => return Some((Fit::Exactly, candidate)),
                fit if fit > best.as_ref().map_or(Fit::Not, |(fit, _)| *fit) => {
                    best = Some((fit, candidate));
                }
                _ => {}
            }
        }
        best
    }

    /// The place among `members` of the one that goes on within `around`, or `None` where that
    /// ends. An element that nothing knows was added to the schema later, and is passed over.
    pub(super) fn continuation(
        &mut self,
        around: Particle<'a>,
        members: &'a [Member],
    ) -> Result<Option<usize>> {
        while self.peek(around.is_mixed)?.is_some() || self.loose.is_some() {
            match self.fittest(members.iter().enumerate()) {
                Some((Fit::Exactly, index)) => return Ok(Some(index)),
                Some((fit, index)) if self.best_fit(&around.siblings[around.place..]) <= fit => {
                    return Ok(Some(index));
                }
                _ if self.loose.is_some() || self.best_fit(around.siblings) != Fit::Not => break,
                _ => self.pass()?,
            }
        }
        Ok(None)
    }

    /// All the occurrences of a member that fits what was peeked at.
    pub(super) fn particle(&mut self, particle: Particle<'a>) -> Result<Found<'a>> {
        if particle.member.occurs != Occurs::Repeated {
            return self.occurrence(particle);
        }
        self.around = Some(particle);
        Ok(Found { shape: &self.mapping[particle.member.shape], source: Source::Particles })
    }

    /// One of them.
    pub(super) fn occurrence(&mut self, particle: Particle<'a>) -> Result<Found<'a>> {
        let (member, shape) = (particle.member, &self.mapping[particle.member.shape]);
        match member.place {
            XmlPlace::Group => {
                self.around = Some(particle);
                return Ok(Found { shape, source: Source::Group });
            }
            XmlPlace::Text => {
                let text = self.loose.take().unwrap_or_default();
                return Ok(self.text(text, shape));
            }
            _ => self.peeked = None,
        }
        let found = self.element(shape)?;
        let is_simple = !matches!(shape, Shape::Complex(complex) if complex.kind != Kind::Words);
        if member.default.is_none() || found.source != Source::Element || !is_simple {
            return Ok(found);
        }
        let text = self.text_or_default(member)?;
        Ok(self.text(text, shape))
    }

    /// Leaves the current element, whose text is the value of `member`.
    pub(super) fn text_or_default(&mut self, member: &'a Member) -> Result<Cow<'a, str>> {
        let text = self.element_text(&self.mapping[member.shape])?;
        Ok(member.default.as_deref().filter(|_| text.is_empty()).map_or(text, Cow::Borrowed))
    }

    /// Leaves the current element, and gives its text with any prefixes of `shape` resolved.
    pub(super) fn element_text(&mut self, shape: &Shape) -> Result<Cow<'a, str>> {
        if !self.has_names(shape) {
            return self.reader.text();
        }
        let (scope, text) = (self.reader.scope().clone(), self.reader.text()?);
        scope.expand(&text).map(Cow::Owned)
    }

    pub(super) fn has_names(&self, shape: &Shape) -> bool {
        let item = shape.complex(Kind::Words).map(|list| &self.mapping[list.members[0].shape]);
        matches!(item.unwrap_or(shape), Shape::Simple(Simple::Text(Text::QName)))
    }

    /// The variant of a group's `choice` that was peeked at, and its value.
    pub(super) fn alternative(&mut self, choice: &'a Complex) -> Result<(&'a Member, Found<'a>)> {
        let variants = || choice.members.iter().map(|variant| (variant, variant));
        let missing = || Error::new(format_args!("expected one of {}", choice.name.local));
        let (_, mut member) = self.fittest(variants()).ok_or_else(missing)?;
        let is_rival = |(it, _): (&Member, _)| it.name == member.name && it.shape != member.shape;
        if member.place == XmlPlace::Element && variants().any(is_rival) {
            member = self.namesake_by_type(choice, member).ok_or_else(missing)?;
        }
        let around = self.around.expect("a group has been found");
        Ok((member, self.particle(Particle { member, ..around })?))
    }

    /// Axis gives all the faults of an operation one name, and tells them apart by type.
    fn namesake_by_type(&self, choice: &'a Complex, first: &Member) -> Option<&'a Member> {
        let ty =
            self.reader.attribute(XSI, "type").map(|ty| self.reader.resolve(ty.trim_ascii()).1);
        let shape = |member: &Member| &self.mapping[member.shape];
        let is_it = |member: &&Member| {
            let declared = member.xsd_type.as_ref().map(|name| &*name.local);
            ty.is_none_or(|ty| declared == Some(ty) || shape(member).describe() == ty)
        };
        let is_its_base = |member: &&Member| {
            let mut derived =
                shape(member).complex(Kind::Derived).into_iter().flat_map(|it| &it.members);
            derived.any(|variant| ty == Some(&variant.name.local))
        };
        let namesakes = || choice.members.iter().filter(|member| member.name == first.name);
        namesakes().find(is_it).or_else(|| namesakes().find(is_its_base))
    }

    /// The variant of `derived` that the element just entered is. A type that was added to the
    /// schema later is read as the declared one.
    pub(super) fn derived_variant(&self, derived: &'a Complex) -> Result<&'a Member> {
        let variants = || derived.members.iter();
        let declared = variants().next().filter(|first| first.name == derived.name);
        let Some(ty) = self.reader.attribute(XSI, "type") else {
            let name = &derived.name.local;
            return declared.ok_or_else(|| {
                Error::new(format_args!("{name} is abstract, and has no xsi:type"))
            });
        };
        let (namespace, local) = self.reader.resolve(ty.trim_ascii());
        let namesakes = variants().filter(|variant| variant.name.local == local);
        let named = namesakes.min_by_key(|variant| namespace != Some(&variant.name.namespace));
        named.or(declared).ok_or_else(|| {
            let name = &derived.name.local;
            Error::new(format_args!("{} is no known type of the abstract {name}", quoted(ty)))
        })
    }
}
