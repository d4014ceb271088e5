//! Values worked out from a schema once, and read without a lock.

use std::any::Any;
use std::fmt;
use std::sync::OnceLock;

/// A list that only grows, with one value of each type.
#[derive(Default)]
pub(super) struct Derived(OnceLock<Box<Entry>>);

struct Entry {
    value: Box<dyn Any + Send + Sync>,
    next: Derived,
}

impl Derived {
    pub(super) fn get_or_init<T: Send + Sync + 'static>(&self, init: impl FnOnce() -> T) -> &T {
        let mut init = Some(init);
        let mut list = self;
        loop {
            let entry = list.0.get_or_init(|| {
                let init = init.take().expect("an entry that we made ends the search");
                Box::new(Entry { value: Box::new(init()), next: Self::default() })
            });
            match entry.value.downcast_ref() {
                Some(value) => return value,
                None => list = &entry.next,
            }
        }
    }
}

/// A copy of a schema may be changed, so it works its values out afresh.
impl Clone for Derived {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl PartialEq for Derived {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for Derived {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}
