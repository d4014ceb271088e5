//! The members of a struct that have been read.

/// A set of indices. Nearly every struct fits the first word.
#[derive(Default)]
pub(super) struct Seen {
    first: u64,
    rest: Vec<u64>,
    pub(super) count: usize,
    /// One more than the highest.
    pub(super) end: usize,
}

impl Seen {
    pub(super) fn contains(&self, index: usize) -> bool {
        let word =
            (index / 64).checked_sub(1).map_or(Some(&self.first), |word| self.rest.get(word));
        word.is_some_and(|word| word & 1 << (index % 64) != 0)
    }

    /// Whether `index` is new.
    #[inline]
    pub(super) fn insert(&mut self, index: usize) -> bool {
        let word = match (index / 64).checked_sub(1) {
            None => &mut self.first,
            Some(word) => {
                self.rest.resize(self.rest.len().max(word + 1), 0);
                &mut self.rest[word]
            }
        };
        let bit = 1 << (index % 64);
        let is_new = *word & bit == 0;
        *word |= bit;
        self.count += usize::from(is_new);
        self.end = self.end.max(index + 1);
        is_new
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_struct_may_have_any_number_of_members() {
        let mut seen = super::Seen::default();
        assert!((0..300).rev().all(|index| seen.insert(index)));
        assert!((0..300).all(|index| !seen.insert(index)));
        assert_eq!((seen.count, seen.end), (300, 300));
    }
}
