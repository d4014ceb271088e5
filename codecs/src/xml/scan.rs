//! Searching and comparing a word at a time. Names and most texts are so short that a call of
//! `memchr` or `memcmp` costs more than its work.

/// The high bit of each byte of `word` that is under `limit`. Only the lowest of them is exact.
#[inline]
fn under(word: u64, limit: u8) -> u64 {
    word.wrapping_sub(repeated(limit)) & !word & repeated(0x80)
}

#[inline]
fn repeated(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// Where the first byte is that is a control character or one of `wanted`.
#[inline]
pub(super) fn find_control_or<const N: usize>(bytes: &[u8], wanted: [u8; N]) -> Option<usize> {
    let (words, tail) = bytes.as_chunks();
    for (index, word) in words.iter().enumerate() {
        let word = u64::from_le_bytes(*word);
        let hits = wanted.map(|byte| under(word ^ repeated(byte), 1));
        let hits = hits.iter().fold(under(word, b' '), |all, hits| all | hits);
        if hits != 0 {
            return Some(index * 8 + hits.trailing_zeros() as usize / 8);
        }
    }
    let found = tail.iter().position(|byte| *byte < b' ' || wanted.iter().any(|it| it == byte));
    found.map(|at| words.len() * 8 + at)
}

/// Whether two slices are equal.
#[inline(always)]
pub(super) fn same(left: &[u8], right: &[u8]) -> bool {
    fn same_ends<const N: usize>(left: &[u8], right: &[u8]) -> bool {
        left.first_chunk::<N>() == right.first_chunk()
            && left.last_chunk::<N>() == right.last_chunk()
    }
    left.len() == right.len()
        && match left.len() {
            1 => left[0] == right[0],
            2..4 => same_ends::<2>(left, right),
            4..8 => same_ends::<4>(left, right),
            8..=16 => same_ends::<8>(left, right),
            _ => left == right,
        }
}
