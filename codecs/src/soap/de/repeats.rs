//! Telling a list from a single element where no schema does.

use crate::xml::{Content, Reader, Result};

/// The elements that have a namesake right after them, found by reading ahead. Each part of a
/// message is read ahead at most once.
#[derive(Default)]
pub(super) struct Repeats {
    /// Where the start tag of each ends, in order.
    positions: Vec<usize>,
    known_to: usize,
}

impl Repeats {
    /// Whether the element that `reader` has just entered is one.
    pub(super) fn is_repeated(&mut self, reader: &Reader<'_>) -> Result<bool> {
        if reader.position() > self.known_to {
            self.read_ahead(reader.clone())?;
        }
        Ok(self.positions.binary_search(&reader.position()).is_ok())
    }

    /// Reads to the end of the element's parent.
    fn read_ahead(&mut self, mut reader: Reader<'_>) -> Result<()> {
        let (top, mut entered) = (reader.depth(), Some(reader.local_name()));
        let mut latest_by_level = Vec::<(&str, usize)>::new();
        self.positions.clear();
        while entered.is_some() || reader.depth() + 1 >= top {
            let Some(name) = entered else {
                entered = reader.child()?;
                continue;
            };
            let level = reader.depth() - top;
            let before = latest_by_level.drain(level..).next();
            self.positions.extend(before.filter(|(other, _)| *other == name).map(|(_, at)| at));
            latest_by_level.push((name, reader.position()));
            entered = match reader.content()? {
                Content::Child(first) => Some(first),
                Content::Text(_) => None,
            };
        }
        self.positions.sort_unstable();
        self.known_to = reader.position();
        Ok(())
    }
}
