//! The items of a list or a tuple.

use serde::de::{DeserializeSeed, SeqAccess};

use super::array::Row;
use super::node::Node;
use super::particles::Particle;
use super::{Decoder, Found, Source};
use crate::soap::mapping::{Kind, Member, Shape};
use crate::xml::{Error, Result, quoted};

pub(super) struct Items<'d, 'a> {
    decoder: &'d mut Decoder<'a>,
    state: State<'a>,
}

enum State<'a> {
    /// The reader has entered the first of a run of elements.
    RunStart(&'a Shape),
    /// The run goes on while the next sibling has this name.
    Run(&'a Shape, &'a str),
    /// Every child is an item. Stacks differ in what they call them, so the first sets the name.
    Children(&'a Shape, Option<&'a str>),
    /// These members are still to come.
    Positions(&'a [Member]),
    /// The occurrences of an imported member.
    Particles(Particle<'a>),
    /// The words of an `xs:list` from this byte on.
    Words(&'a Shape, String, usize),
    Array(Row),
    Ended,
}

impl<'d, 'a> Items<'d, 'a> {
    pub(super) fn of(mut node: Node<'d, 'a>) -> Result<Self> {
        let mapping = node.decoder.mapping;
        let state = match (node.found.source, node.found.shape) {
            (Source::Run, shape) => State::RunStart(shape),
            (Source::Lone, _) => State::RunStart(&Shape::Any),
            (Source::NoItems, _) => State::Ended,
            (Source::Particles, _) => {
                State::Particles(node.decoder.around.expect("the member has been found"))
            }
            (Source::Row(dimension), _) => State::Array(Row::along(dimension)),
            (Source::Array, Shape::Any) => State::Array(node.decoder.begin_array(&Shape::Any)?),
            (source @ (Source::Array | Source::Element), Shape::Complex(list))
                if matches!(
                    (source, list.kind),
                    (_, Kind::Array(_)) | (Source::Array, Kind::List | Kind::Tuple)
                ) =>
            {
                let item = list.members.first().filter(|_| list.kind != Kind::Tuple);
                State::Array(
                    node.decoder.begin_array(item.map_or(&Shape::Any, |it| &mapping[it.shape]))?,
                )
            }
            (_, Shape::Complex(list)) if list.kind == Kind::Words => State::Words(
                &mapping[list.members[0].shape],
                node.resolved_text("a list")?.into(),
                0,
            ),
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
        if let State::Run(shape, name) | State::Children(shape, Some(name)) = self.state
            && let Some(leaf) = decoder.leaf(name, shape)
        {
            return Ok(Some(leaf));
        }
        let shape = match self.state {
            State::RunStart(shape) => {
                let name = decoder.reader.local_name();
                let first = decoder.element(shape)?;
                // SOAP encoding has one array where a literal message repeats the element.
                if first.source == Source::Array {
                    self.state = State::Array(decoder.begin_array(shape)?);
                    return self.next();
                }
                self.state = State::Run(shape, name);
                return Ok(Some(first));
            }
            State::Particles(particle) => {
                match decoder.continuation(particle, std::slice::from_ref(particle.member))? {
                    Some(_) => return decoder.occurrence(particle).map(Some),
                    None => None,
                }
            }
            State::Words(shape, ref text, ref mut at) => {
                let rest = text[*at..].trim_ascii_start();
                let word = rest.split_ascii_whitespace().next();
                *at = text.len() - rest.len() + word.map_or(0, str::len);
                return Ok(word.map(|word| decoder.text(word.to_owned().into(), shape)));
            }
            State::Array(ref mut row) => match decoder.next_in_array(row)? {
                None => None,
                item => return Ok(item),
            },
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
