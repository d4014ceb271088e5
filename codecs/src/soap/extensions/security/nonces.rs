//! Remembering nonces in bounded room.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use super::Refusal::{FailedAuthentication, MessageExpired};
use super::{Millis, digest};
use farcall_core::{Code, Error};

/// A nonce's digest, which has one size however long the nonce is.
type Key = [u8; 20];

/// The nonces of the tokens that were let in. Any token as old as one that has been forgotten is
/// refused, so a lack of room never lets a replay in.
#[derive(Default)]
pub(super) struct Nonces {
    known: HashSet<Key>,
    oldest_first: BinaryHeap<Reverse<(Millis, Key)>>,
    forgotten_until: Option<Millis>,
}

/// Which nonces must be kept.
pub(super) struct Room {
    pub(super) now: Millis,
    pub(super) skew: Millis,
    pub(super) most: usize,
}

impl Nonces {
    pub(super) fn admit(
        &mut self,
        nonce: &[u8],
        created: Millis,
        room: &Room,
    ) -> Result<(), Error> {
        let key = digest(nonce, "", "");
        self.forget(0, room.now - room.skew);
        if self.known.contains(&key) {
            return Err(FailedAuthentication.because("the Nonce has been used before"));
        }
        if self.forgotten_until.is_some_and(|until| created <= until) {
            return Err(MessageExpired.because("the token is too old to be told from a replay"));
        }
        // To forget a token from the future would shut out every caller whose clock is right.
        self.forget(room.most.saturating_sub(1), room.now);
        if self.known.len() >= room.most {
            let message = "too many tokens at once (RequireToken::with_most_nonces)";
            return Err(Error::not_run(Code::ResourceExhausted, message));
        }
        self.known.insert(key);
        self.oldest_first.push(Reverse((created, key)));
        Ok(())
    }

    /// Forgets tokens that were created before `time`, down to `keep` of them.
    fn forget(&mut self, keep: usize, time: Millis) {
        while let Some(&Reverse((created, key))) = self.oldest_first.peek()
            && created < time
            && self.known.len() > keep
        {
            self.oldest_first.pop();
            self.known.remove(&key);
            self.forgotten_until = self.forgotten_until.max(Some(created));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn room_is_bounded_and_no_replay_gets_in() {
        let (mut nonces, room) = (Nonces::default(), Room { now: 100, skew: 50, most: 3 });
        for created in 60..90 {
            nonces.admit(&[created], created.into(), &room).unwrap();
            assert!((60..=created).all(|old| nonces.admit(&[old], old.into(), &room).is_err()));
            assert!(nonces.known.len() <= 3 && nonces.oldest_first.len() <= 3);
        }
    }

    #[test]
    fn tokens_from_the_future_are_kept_until_their_time() {
        let (mut nonces, room) = (Nonces::default(), Room { now: 100, skew: 50, most: 1 });
        nonces.admit(b"a", 140, &room).unwrap();
        assert_eq!(nonces.admit(b"b", 145, &room).unwrap_err().code(), Code::ResourceExhausted);
        nonces.admit(b"b", 145, &Room { now: 141, ..room }).unwrap();
    }

    #[test]
    fn a_replay_whose_check_was_slow_is_refused_after_its_nonce_has_expired() {
        let (mut nonces, room) = (Nonces::default(), Room { now: 100, skew: 50, most: 9 });
        nonces.admit(b"a", 100, &room).unwrap();
        assert!(nonces.admit(b"a", 100, &Room { now: 151, ..room }).is_err());
        assert!(nonces.known.is_empty());
    }
}
