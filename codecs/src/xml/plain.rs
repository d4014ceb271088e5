//! The fast path: markup in the plain forms that programs write.
//!
//! Each function either takes what [`general`](super::general) would, or leaves the input alone.

use super::is_space;
use super::reader::{MOST_ATTRIBUTES, Reader};
use super::scan::{find_control_or, same};

#[inline]
fn is_name_byte(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let (mut table, mut index) = ([false; 256], 0);
        while index < 256 {
            let byte = index as u8;
            table[index] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.');
            index += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

/// Where the run of bytes that starts at `at` and passes `test` ends.
#[inline]
fn end_of(bytes: &[u8], mut at: usize, test: impl Fn(u8) -> bool) -> usize {
    while bytes.get(at).is_some_and(|byte| test(*byte)) {
        at += 1;
    }
    at
}

/// Where the local part of the name at `at` starts, and where the name ends.
#[inline]
fn name_at(bytes: &[u8], at: usize) -> Option<(usize, usize)> {
    let end = end_of(bytes, at, is_name_byte);
    let (local, end) = match bytes.get(end)? {
        b':' => (end + 1, end_of(bytes, end + 1, is_name_byte)),
        _ => (at, end),
    };
    (local < end).then_some((local, end))
}

/// Whether `name` and then `>` are at `at`.
#[inline]
fn is_tag_rest(bytes: &[u8], at: usize, name: &str) -> bool {
    let end = at + name.len();
    bytes.get(end) == Some(&b'>') && bytes.get(at..end).is_some_and(|it| same(it, name.as_bytes()))
}

/// Where the `>` is, if `local` is at `at` after a prefix and before that.
#[inline]
fn prefixed_tag_at(bytes: &[u8], at: usize, local: &str) -> Option<usize> {
    let colon = end_of(bytes, at, is_name_byte);
    let is_there = bytes.get(colon) == Some(&b':') && is_tag_rest(bytes, colon + 1, local);
    is_there.then_some(colon + 1 + local.len())
}

/// Where the text that starts at `at` meets markup, if it has nothing to resolve before that.
#[inline]
fn end_of_text(bytes: &[u8], at: usize) -> Option<usize> {
    /// Beyond this many bytes, `memchr` is faster.
    const SHORT: usize = 64;
    let rest = &bytes[at..];
    let end = match find_control_or(&rest[..rest.len().min(SHORT)], [b'<', b'&']) {
        Some(end) if rest[end] == b'<' => end,
        _ => memchr::memchr3(b'<', b'&', b'\r', rest).filter(|end| rest[*end] == b'<')?,
    };
    Some(at + end)
}

impl<'a> Reader<'a> {
    /// Enters the next child if it is plainly written and has the local name `predicted`, under
    /// any prefix. After a miss [`child`](Self::child) may still find it.
    #[inline]
    pub(crate) fn enter(&mut self, predicted: &str) -> bool {
        let Some(name) = self.plain_markup().filter(|_| self.has_room()) else { return false };
        let bytes = self.text.as_bytes();
        if is_tag_rest(bytes, name, predicted) && !predicted.is_empty() {
            let end = name + predicted.len();
            self.attributes.clear();
            self.push(&self.text[name..end], self.scope.len(), end + 1, false);
            return true;
        }
        bytes.get(name) != Some(&b'/') && self.plain_start(name, Some(predicted)).is_some()
    }

    /// As [`enter`](Self::enter) and then [`text`](Self::text), for a child that has no attributes
    /// and only plain text.
    #[inline]
    pub(crate) fn leaf(&mut self, predicted: &str) -> Option<&'a str> {
        let (start, bytes) =
            (self.plain_markup().filter(|_| self.has_room())?, self.text.as_bytes());
        let end = match is_tag_rest(bytes, start, predicted) {
            true => start + predicted.len(),
            false => prefixed_tag_at(bytes, start, predicted)?,
        };
        let (name, close) = (&bytes[start..end], end_of_text(bytes, end + 1)?);
        let after = close + name.len() + 3;
        let [b'<', b'/', closed @ .., b'>'] = bytes.get(close..after)? else { return None };
        if !same(closed, name) {
            return None;
        }
        self.at = after;
        Some(&self.text[end + 1..close])
    }

    /// Lets a format's own fast path take whole children of the current element. `take` is given
    /// the unread text, and gives back what it has found and the text after that.
    #[inline]
    pub(crate) fn take_plain<T>(
        &mut self,
        take: impl FnOnce(&'a str) -> Option<(T, &'a str)>,
    ) -> Option<T> {
        let (found, rest) = take(self.text.get(self.at..).filter(|_| !self.is_self_closed)?)?;
        self.at = self.text.len() - rest.len();
        Some(found)
    }

    /// Where the next markup goes on after its `<`, if only white space is before it.
    #[inline]
    pub(super) fn plain_markup(&self) -> Option<usize> {
        if self.is_self_closed || !self.is_fast() {
            return None;
        }
        let bytes = self.text.as_bytes();
        if *bytes.get(self.at)? == b'<' {
            return Some(self.at + 1);
        }
        let at = end_of(bytes, self.at, is_space);
        (*bytes.get(at)? == b'<').then_some(at + 1)
    }

    /// Leaves the current element if its end tag goes on at `at`, after the `<`.
    #[inline]
    pub(super) fn plain_end(&mut self, at: usize) -> bool {
        let (bytes, name) = (self.text.as_bytes(), self.current.name);
        let found =
            bytes.get(at) == Some(&b'/') && is_tag_rest(bytes, at + 1, name) && !name.is_empty();
        if found {
            self.at = at + name.len() + 2;
            self.pop();
        }
        found
    }

    /// Enters the element whose name is at `at`, and gives its local name.
    pub(super) fn plain_start(&mut self, at: usize, only: Option<&str>) -> Option<&'a str> {
        let (text, bytes) = (self.text, self.text.as_bytes());
        let (local, end) = name_at(bytes, at)?;
        let local = &text[local..end];
        if only.is_some_and(|only| only != local) || !self.has_room() {
            return None;
        }
        self.attributes.clear();
        let outer_scope = self.scope.len();
        let tag = match bytes.get(end)? {
            b'>' => Some((end + 1, false)),
            _ => self.plain_attributes(end),
        };
        let Some((after, is_self_closed)) = tag else {
            self.scope.truncate(outer_scope);
            return None;
        };
        self.push(&text[at..end], outer_scope, after, is_self_closed);
        Some(local)
    }

    /// Takes the attributes from `at` on. Gives the end of the tag, and whether it closes itself.
    fn plain_attributes(&mut self, mut at: usize) -> Option<(usize, bool)> {
        let (text, bytes) = (self.text, self.text.as_bytes());
        for _ in 0..=MOST_ATTRIBUTES {
            let name = end_of(bytes, at, is_space);
            match bytes[name..] {
                [b'>', ..] => return Some((name + 1, false)),
                [b'/', b'>', ..] => return Some((name + 2, true)),
                _ if name == at => return None,
                _ => {}
            }
            let (_, end) = name_at(bytes, name)?;
            let [b'=', quote @ (b'"' | b'\''), ref rest @ ..] = bytes[end..] else { return None };
            let length = find_control_or(rest, [quote, b'&']).filter(|end| rest[*end] == quote)?;
            let value = &text[end + 2..][..length];
            self.add_attribute(&text[name..end], value.into()).ok()?;
            at = end + value.len() + 3;
        }
        None
    }

    /// Leaves the current element if the rest of it is text with nothing to resolve.
    #[inline]
    pub(super) fn plain_text(&mut self) -> Option<&'a str> {
        if self.is_self_closed || !self.is_fast() {
            return None;
        }
        let (text, start) = (self.text, self.at);
        let end = end_of_text(text.as_bytes(), start)?;
        self.plain_end(end + 1).then(|| &text[start..end])
    }

    /// Passes the XML declaration, which [`to_utf8`](super::to_utf8) has dealt with.
    pub(super) fn plain_declaration(&mut self) {
        if let Some(rest) = self.text.strip_prefix("<?xml ").filter(|_| self.is_fast())
            && let Some(end) = memchr::memchr(b'>', rest.as_bytes())
            && rest[..end].ends_with('?')
        {
            self.at = self.text.len() - rest.len() + end + 1;
        }
    }
}
