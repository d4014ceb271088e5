//! The items of an array of SOAP encoding, which may have gaps and several dimensions.

use farcall_core::value::Value;

use super::{Decoder, Found, Source, is_built_in};
use crate::soap::encoding::ENCODINGS;
use crate::soap::lexical;
use crate::soap::mapping::{Kind, Shape};
use crate::xml::{Error, Reader, Result, XSI};

const MOST_DIMENSIONS: usize = 32;
/// What an item or a row that is not sent counts for, against the limit on the message's size.
const GAP_BYTES: usize = size_of::<Value>();

/// An array that is being read. Its items are counted through all its rows.
pub(super) struct Array<'a> {
    /// The first is `usize::MAX` if it is not given.
    sizes: Vec<usize>,
    item: &'a Shape,
    /// That of an item which neither the schema nor its own `xsi:type` describes.
    stated: &'a Shape,
    next: usize,
    /// The place of the first item that is sent.
    offset: usize,
    sparse: Option<Sparse>,
}

struct Sparse {
    /// The place of each item and where it is in the text, last first.
    items: Vec<(usize, usize)>,
    end: usize,
}

/// One run along one dimension.
#[derive(Clone, Copy)]
pub(super) struct Row {
    dimension: usize,
    given: usize,
}

impl Row {
    pub(super) fn along(dimension: u8) -> Self {
        Self { dimension: dimension.into(), given: 0 }
    }
}

impl<'a> Decoder<'a> {
    /// Starts the array just entered, whose items, or else rows, are of `shape`.
    pub(super) fn begin_array(&mut self, mut item: &'a Shape) -> Result<Row> {
        let (sizes, stated) = self.array_type()?;
        for _ in 1..sizes.len() {
            item = item.complex(Kind::List).map_or(item, |row| &self.mapping[row.members[0].shape]);
        }
        let offset = attribute(&self.reader, "offset").map_or(Ok(0), |at| place(at, &sizes))?;
        let start = self.reader.position();
        let is_sparse =
            self.peek(false)?.is_some() && attribute(&self.reader, "position").is_some();
        let sparse = is_sparse.then(|| self.find_items(start, &sizes)).transpose()?;
        self.arrays.push(Array { sizes, item, stated, next: 0, offset, sparse });
        Ok(Row::along(0))
    }

    fn array_type(&self) -> Result<(Vec<usize>, &'static Shape)> {
        let said = |local| attribute(&self.reader, local);
        let (ty, sizes) = match said("arrayType").map(|both| both.rsplit_once('[').ok_or(both)) {
            Some(Ok((ty, sizes))) => (ty, sizes.trim_end_matches(']').split(',').collect()),
            Some(Err(ty)) => (ty, Vec::new()),
            None => (
                said("itemType").unwrap_or_default(),
                said("arraySize").unwrap_or_default().split_ascii_whitespace().collect(),
            ),
        };
        if sizes.len() > MOST_DIMENSIONS {
            let message = format_args!("an array has over {MOST_DIMENSIONS} dimensions");
            return Err(Error::over_a_limit(message));
        }
        let size = |(dimension, size): (usize, &&str)| match (dimension, size.trim_ascii()) {
            (0, "" | "*") => Ok(usize::MAX),
            (_, size) => size.parse().map_err(|_| lexical::invalid(size, "the size of an array")),
        };
        let mut sizes: Vec<_> = sizes.iter().enumerate().map(size).collect::<Result<_>>()?;
        sizes.resize(sizes.len().max(1), usize::MAX);
        let (namespace, local) = self.reader.resolve(ty);
        let is_simple = namespace.is_some_and(is_built_in) && !local.contains('[');
        Ok((sizes, if is_simple { Shape::of_built_in(local) } else { &Shape::Any }))
    }

    /// Finds the items of a sparse array, of which the first starts at `at` and has been entered.
    fn find_items(&mut self, mut at: usize, sizes: &[usize]) -> Result<Sparse> {
        let (mut reader, mut items) = (self.reader.clone(), Vec::new());
        self.pass()?;
        loop {
            let after_last =
                items.last().map_or(0, |(last, _): &(usize, _)| last.saturating_add(1));
            let position = attribute(&reader, "position");
            items.push((position.map_or(Ok(after_last), |it| place(it, sizes))?, at));
            reader.skip()?;
            at = reader.position();
            if reader.child()?.is_none() {
                break;
            }
        }
        items.sort_unstable_by(|one, other| other.cmp(one));
        if items.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return Err(Error::new("two items of an array have one position"));
        }
        Ok(Sparse { items, end: at })
    }

    /// The next item, or inner row, of `row`. What is not sent is null, up to the last that is.
    pub(super) fn next_in_array(&mut self, row: &mut Row) -> Result<Option<Found<'a>>> {
        let array = self.arrays.last().expect("an array has been begun");
        let (size, dimensions) = (array.sizes[row.dimension], array.sizes.len());
        let has_empty_rows = array.sizes[1..].contains(&0);
        let is_sent = match &array.sparse {
            Some(sparse) => !sparse.items.is_empty(),
            None => self.peek(false)?.is_some(),
        };
        let is_counted = row.dimension > 0 || has_empty_rows && size != usize::MAX;
        if if is_counted { row.given == size } else { !is_sent || has_empty_rows } {
            return if row.dimension == 0 { self.end_array().map(|()| None) } else { Ok(None) };
        }
        row.given += 1;
        if row.dimension + 1 < dimensions {
            if !is_sent || has_empty_rows {
                self.count_gap()?;
            }
            let dimension = u8::try_from(row.dimension + 1).expect("dimensions are few");
            return Ok(Some(Found { shape: &Shape::Any, source: Source::Row(dimension) }));
        }
        self.next_item(is_sent).map(Some)
    }

    fn next_item(&mut self, is_sent: bool) -> Result<Found<'a>> {
        let array = self.arrays.last_mut().expect("an array has been begun");
        let (index, item, stated) = (array.next, array.item, array.stated);
        array.next += 1;
        let is_here = match &mut array.sparse {
            Some(sparse) => {
                let here = sparse.items.pop_if(|(place, _)| *place == index);
                here.map(|(_, at)| self.reader.seek(at)).is_some()
            }
            None => is_sent && index >= array.offset,
        };
        if !is_here {
            return self.count_gap().map(|()| Found::NOTHING);
        }
        self.child()?;
        let is_untyped = matches!(item, Shape::Any) && self.reader.attribute(XSI, "type").is_none();
        self.element(if is_untyped { stated } else { item })
    }

    fn end_array(&mut self) -> Result<()> {
        if let Some(Array { sparse: Some(sparse), .. }) = self.arrays.pop() {
            if !sparse.items.is_empty() {
                return Err(Error::new("an array has more items than places"));
            }
            self.reader.seek(sparse.end);
        }
        self.leave()
    }

    fn count_gap(&mut self) -> Result<()> {
        let refusal =
            || Error::over_a_limit("with its gaps filled, an array is over the size limit");
        self.room = self.room.checked_sub(GAP_BYTES).ok_or_else(refusal)?;
        Ok(())
    }
}

fn attribute<'r>(reader: &'r Reader<'_>, local: &str) -> Option<&'r str> {
    ENCODINGS.iter().find_map(|namespace| reader.attribute(namespace, local)).map(str::trim_ascii)
}

/// How many items come before the one at `[2,3]`.
fn place(position: &str, sizes: &[usize]) -> Result<usize> {
    let indices = position.trim_matches(['[', ']']).split(',');
    let step = |before: usize, (index, size): (&str, &usize)| {
        let index = index.trim_ascii().parse().ok().filter(|index| *index < (*size).max(1))?;
        before.checked_mul(*size)?.checked_add(index)
    };
    let is_whole = indices.clone().count() == sizes.len();
    let place = indices.zip(sizes).try_fold(0, step).filter(|_| is_whole);
    place.ok_or_else(|| lexical::invalid(position, "a position within the array"))
}
