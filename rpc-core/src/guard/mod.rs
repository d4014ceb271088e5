//! Serde wrappers that stand between every format and every user type.
//!
//! Written once for all codecs, they bound nesting and item counts, note the path of a field that
//! fails, treat `Vec<u8>` as bytes, and translate or refuse what a format cannot say.

mod access;
mod byte;
mod de;
mod key;
mod ser;
mod visit;

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::fmt::Write;

pub use byte::as_byte;
pub use key::{KeyFromText, key_to_text};

use crate::codec::{Abilities, Message, Part};

/// Items that take no bytes, such as `()` in bincode, are the only way to have more items than
/// bytes. This many are free; a false count beyond that would spin for ever.
const WEIGHTLESS_ITEMS: usize = 1 << 20;

/// The state of one value's passage.
pub(crate) struct Watch {
    abilities: Abilities,
    nesting: u16,
    /// The struct of a call's arguments is not a level of any one of them.
    free_levels: u16,
    items_left: Cell<usize>,
    over_a_limit: Cell<bool>,
    /// A map of unknown length was written, which is how a struct with `flatten` starts.
    met_flatten: Cell<bool>,
    /// Filled as an error unwinds, so innermost first, and never on success.
    path: RefCell<Vec<Step>>,
    /// The map key that was read last.
    key: RefCell<String>,
}

enum Step {
    Name(Cow<'static, str>),
    Index(usize),
}

impl Watch {
    pub(crate) fn new(abilities: Abilities, message: &Message<'_>, body_bytes: usize) -> Self {
        Self {
            nesting: message.limits.nesting(),
            free_levels: (message.part == Part::Params).into(),
            items_left: Cell::new(body_bytes + WEIGHTLESS_ITEMS),
            ..Self::for_writing(abilities)
        }
    }

    /// For a SOAP header block, which is read and written apart from its message.
    pub(crate) fn for_header() -> Self {
        Self {
            nesting: crate::Limits::default().nesting(),
            items_left: Cell::new(usize::MAX),
            ..Self::for_writing(Abilities { wide_integers: true, ..Abilities::BINARY })
        }
    }

    /// For a map key that is written as JSON text.
    fn for_json_key() -> Self {
        let (non_finite_floats, bytes, wide_integers) = (false, false, true);
        Self::for_writing(Abilities {
            non_finite_floats,
            bytes,
            wide_integers,
            ..Abilities::BINARY
        })
    }

    fn for_writing(abilities: Abilities) -> Self {
        Self {
            abilities,
            nesting: 0,
            free_levels: 0,
            items_left: Cell::new(0),
            over_a_limit: Cell::new(false),
            met_flatten: Cell::new(false),
            path: RefCell::default(),
            key: RefCell::default(),
        }
    }

    pub(crate) fn value<'a, T: ?Sized>(&'a self, value: &'a T) -> ser::Guarded<'a, T> {
        ser::Guarded::new(value, self)
    }

    pub(crate) fn seed<S>(&self, seed: S) -> de::Guard<'_, S> {
        de::Level::top(self).guard(seed)
    }

    pub(crate) fn is_over_a_limit(&self) -> bool {
        self.over_a_limit.get()
    }

    /// `` at `items[3].price` ``, or nothing if the failure was at the top.
    pub(crate) fn place(&self) -> String {
        const MOST_STEPS: usize = 32;
        let steps = self.path.borrow();
        let mut path = String::new();
        for step in steps.iter().rev().take(MOST_STEPS) {
            let dot = if path.is_empty() { "" } else { "." };
            // A name may be a peer's text, on its way to a log.
            let _ = match step {
                Step::Name(name) => write!(path, "{dot}{:.64}", name.escape_debug().to_string()),
                Step::Index(index) => write!(path, "[{index}]"),
            };
        }
        let cut = if steps.len() > MOST_STEPS { "…" } else { "" };
        if path.is_empty() { path } else { format!(" at `{path}{cut}`") }
    }

    #[cold]
    fn failed_at<E>(&self, name: impl Into<Cow<'static, str>>, error: E) -> E {
        self.path.borrow_mut().push(Step::Name(name.into()));
        error
    }

    #[cold]
    fn failed_at_index<E>(&self, index: usize, error: E) -> E {
        self.path.borrow_mut().push(Step::Index(index));
        error
    }
}
