//! Finding the value in the element of a Body, or in a fault's detail.

use farcall_core::schema::Style;

use super::members::find_member;
use super::particles::{Fit, Particle};
use super::{Decoder, Found, Source};
use crate::soap::encoding::RPC;
use crate::soap::mapping::{Kind, Member, Occurs, Operation, Shape};
use crate::xml::{Error, Reader, Result, quoted};

/// The names of an element's children, as far as they tell which holds the value.
struct Children<'a> {
    first: Option<&'a str>,
    have_one_name: bool,
    have_the_expected: bool,
}

impl<'a> Children<'a> {
    fn of(mut reader: Reader<'a>, expected: &str) -> Result<Self> {
        let mut children = Self { first: None, have_one_name: true, have_the_expected: false };
        while let Some(local) = reader.child()? {
            children.have_one_name &= *children.first.get_or_insert(local) == local;
            children.have_the_expected |= local == expected;
            reader.skip()?;
        }
        Ok(children)
    }
}

/// A value, and whether it is a child of the element that the reader was in.
pub(in crate::soap) struct Located<'a> {
    pub(in crate::soap) found: Found<'a>,
    /// The name of that child.
    child: Option<&'a str>,
}

impl<'a> Located<'a> {
    pub(in crate::soap) fn whole(found: Found<'a>) -> Self {
        Self { found, child: None }
    }
}

impl<'a> Decoder<'a> {
    /// The arguments of a request whose Body is empty.
    pub(in crate::soap) fn no_arguments(&mut self, request: &Member) -> Found<'a> {
        self.peeked = Some(None);
        // An element that has left nothing to read, and whose attributes are not looked at.
        Found { shape: &self.mapping[request.shape], source: Source::AnyStruct }
    }

    /// Has the next step give the first child of the Body, which the reader has entered if there is one.
    pub(in crate::soap) fn back_in_body(&mut self, first: Option<&'a str>) {
        self.peeked = Some(first);
    }

    /// The members of `whole`, which are the children of the Body.
    pub(in crate::soap) fn parts(&self, whole: &Member) -> Found<'a> {
        Found { shape: &self.mapping[whole.shape], source: Source::Element }
    }

    /// The result of an imported method, among the children of the response element or the Body.
    pub(in crate::soap) fn imported_result(
        &mut self,
        operation: &'a Operation,
        style: Style,
    ) -> Result<Located<'a>> {
        let Some(result) = &operation.result else {
            let is_unit = self.mapping[operation.response.shape].complex(Kind::Unit).is_some();
            if !is_unit && style == Style::Bare {
                return Ok(Located::whole(self.parts(&operation.response)));
            }
            if !is_unit {
                return self.member(&operation.response).map(Located::whole);
            }
            return Ok(Located { found: Found::NOTHING, child: Some("") });
        };
        let mut named = None;
        while let Some(local) = self.peek(false)? {
            if self.is_at_result_name() {
                self.peeked = None;
                named = Some(self.reader.qname()?.local);
                continue;
            }
            // In the rpc style the result comes first, under any name.
            let is_it = named.as_ref().map_or(style == Style::Rpc, |name| name == local);
            if is_it || self.fit(result) != Fit::Not {
                return Ok(Located {
                    found: self.particle(Particle::only(result))?,
                    child: Some(local),
                });
            }
            if style == Style::Bare && result.is_required {
                let expected = &result.name.local;
                return Err(Error::new(format_args!(
                    "the Body has {}, not <{expected}>",
                    quoted(local)
                )));
            }
            self.pass()?;
        }
        let missing = || Error::new(format_args!("the reply has no <{}>", result.name.local));
        Ok(Located { found: self.absent(result).ok_or_else(missing)?, child: Some("") })
    }

    /// Whether the child just entered is the `rpc:result` of SOAP 1.2, which names the result.
    fn is_at_result_name(&self) -> bool {
        self.reader.local_name() == "result" && self.reader.namespace() == Some(RPC)
    }

    /// Passes an `rpc:result` at the start of the response element, and gives the name in it.
    fn result_name(&mut self) -> Result<Option<String>> {
        let mut ahead = Self::new(self.reader.clone(), self.mapping);
        if ahead.reader.child()?.is_none() || !ahead.is_at_result_name() {
            return Ok(None);
        }
        self.reader.child()?;
        self.reader.qname().map(|name| Some(name.local))
    }

    /// The result in the response element, which the reader has entered.
    pub(in crate::soap) fn result(&mut self, operation: &'a Operation) -> Result<Located<'a>> {
        let Some(result) = &operation.result else {
            let shape = &self.mapping[operation.response.shape];
            if shape.complex(Kind::Record).is_some_and(|record| record.members.is_empty()) {
                return self.reader.skip().map(|()| Located::whole(Found::NOTHING));
            }
            return self.element(shape).map(Located::whole);
        };
        let (shape, expected) = (&self.mapping[result.shape], &*result.name.local);
        let is_undescribed = matches!(shape, Shape::Any) && result.occurs == Occurs::Once;
        if !is_undescribed && expected != "result" && self.reader.enter(expected) {
            return Ok(Located { found: self.member(result)?, child: Some(expected) });
        }
        let named = self.result_name()?;
        let children = Children::of(self.reader.clone(), expected)?;
        let Some(first) = children.first else {
            self.reader.leave()?;
            let absent = self.absent(result).or(is_undescribed.then_some(Found::NOTHING));
            let missing = || Error::new(format_args!("the reply has no <{expected}>"));
            return absent.map(Located::whole).ok_or_else(missing);
        };
        if is_undescribed {
            let suffix = first.strip_prefix(&operation.request.name.local);
            let is_usual =
                first == expected || named.is_some() || matches!(suffix, Some("Result" | "Return"));
            if !children.have_one_name || !is_usual {
                return self.element(shape).map(Located::whole);
            }
            self.reader.child()?;
            return Ok(Located { found: self.undescribed()?, child: Some(first) });
        }
        let name = match children {
            Children { have_the_expected: true, .. } => expected,
            _ if result.occurs != Occurs::Repeated && is_field(shape, first) => {
                return self.element(shape).map(Located::whole);
            }
            Children { have_one_name: true, .. } => first,
            _ => {
                return Err(Error::new(format_args!(
                    "the reply has several elements and no <{expected}>: declare `result` or `inline_result`"
                )));
            }
        };
        self.enter_child(name)?;
        Ok(Located { found: self.member(result)?, child: Some(name) })
    }

    /// The method's own error in a fault's detail, which the reader has entered.
    pub(in crate::soap) fn own_error(&mut self, fault: &'a Member) -> Result<Found<'a>> {
        if self.mapping.is_imported {
            let faults = Particle::only(fault);
            let declared = self.continuation(faults, faults.siblings)?;
            declared
                .ok_or_else(|| Error::new("the fault's detail has none of the method's faults"))?;
            return self.occurrence(faults);
        }
        let (shape, expected) = (&self.mapping[fault.shape], &fault.name.local);
        let is_variant = |local| {
            shape.complex(Kind::Choice).is_some_and(|it| find_member(it, local, None).is_some())
        };
        match Children::of(self.reader.clone(), expected)? {
            Children { have_the_expected: true, .. } => self.enter_child(expected)?,
            // A service with several faults has an element for each, and PHP has none at all.
            Children { first: Some(first), .. } if is_variant(first) || is_field(shape, first) => {}
            _ => return Err(Error::new(format_args!("the fault's detail has no <{expected}>"))),
        }
        self.element(shape)
    }

    fn enter_child(&mut self, name: &str) -> Result<()> {
        while self.reader.child()?.is_some_and(|local| local != name) {
            self.reader.skip()?;
        }
        Ok(())
    }

    /// Leaves the element in which a value was located and has been read.
    pub(in crate::soap) fn leave_around(&mut self, located: &Located<'_>) -> Result<()> {
        let Some(name) = located.child else { return Ok(()) };
        while let Some(local) = self.child()? {
            if local == name {
                return Err(Error::new(format_args!("the reply has {} again", quoted(name))));
            }
            self.reader.skip()?;
        }
        Ok(())
    }
}

fn is_field(shape: &Shape, local: &str) -> bool {
    shape.complex(Kind::Record).is_some_and(|record| find_member(record, local, None).is_some())
}
