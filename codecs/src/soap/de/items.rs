//! The items of a list or a tuple.

use serde::de::{DeserializeSeed, SeqAccess};

use super::node::Node;
use super::{Decoder, Found, Source};
use crate::soap::mapping::{Kind, Member, Shape};
use crate::xml::{Error, Result, quoted};

pub(super) struct Items<'d, 'a> {
    decoder: &'d mut Decoder<'a>,
    state: State<'a>,
}

#[derive(Clone, Copy)]
enum State<'a> {
    /// The reader has entered the first of a run of elements.
    RunStart(&'a Shape),
    /// The run goes on while the next sibling has this name.
    Run(&'a Shape, &'a str),
    /// Every child is an item. Stacks differ in what they call them, so the first sets the name.
    Children(&'a Shape, Option<&'a str>),
    /// These members are still to come.
    Positions(&'a [Member]),
    Ended,
}

impl<'d, 'a> Items<'d, 'a> {
    pub(super) fn of(node: Node<'d, 'a>) -> Result<Self> {
        let mapping = node.decoder.mapping;
        let state = match (node.found.source, node.found.shape) {
            (Source::Run, shape) => State::RunStart(shape),
            (Source::Lone, _) => State::RunStart(&Shape::Any),
            (Source::NoItems, _) => State::Ended,
            (Source::AnyList, _) | (Source::Element, Shape::Any) => {
                State::Children(&Shape::Any, None)
            }
            (Source::Element, Shape::Complex(list)) if list.kind == Kind::List => {
                State::Children(&mapping[list.members[0].shape], None)
            }
            (Source::Element, Shape::Complex(tuple)) if tuple.kind == Kind::Tuple => {
                State::Positions(&tuple.members)
            }
            _ => return Err(node.misfit("a list")),
        };
        Ok(Self { decoder: node.decoder, state })
    }

    fn next(&mut self) -> Result<Option<Found<'a>>> {
        let decoder = &mut *self.decoder;
        let shape = match self.state {
            State::RunStart(shape) => {
                self.state = State::Run(shape, decoder.reader.local_name());
                Some(shape)
            }
            State::Run(shape, name) | State::Children(shape, Some(name)) if decoder.enter(name) => {
                Some(shape)
            }
            State::Run(shape, name) => {
                decoder.peeked = Some(decoder.child()?);
                decoder.enter(name).then_some(shape)
            }
            State::Children(shape, name) => match (decoder.child()?, name) {
                (Some(found), Some(name)) if found != name => {
                    let (found, name) = (quoted(found), quoted(name));
                    return Err(Error::new(format_args!("a list has both {name} and {found}")));
                }
                (found, _) => {
                    self.state = State::Children(shape, found);
                    found.map(|_| shape)
                }
            },
            State::Positions([member, rest @ ..]) => {
                self.state = State::Positions(rest);
                return decoder.next_in_order(member).map(Some);
            }
            State::Positions([]) => decoder.leave().map(|()| None)?,
            State::Ended => None,
        };
        if shape.is_none() {
            self.state = State::Ended;
        }
        shape.map(|shape| decoder.element(shape)).transpose()
    }

    /// Checks that a visitor that stopped by itself, as that of a tuple does, left nothing.
    pub(super) fn end(mut self) -> Result<()> {
        match self.next()? {
            None => Ok(()),
            Some(_) => Err(Error::new("there are more items than the type has")),
        }
    }
}

impl<'a> SeqAccess<'a> for Items<'_, 'a> {
    type Error = Error;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.next()?.map(|found| self.decoder.read(seed, found)).transpose()
    }
}
