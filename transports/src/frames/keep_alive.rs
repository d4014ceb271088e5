//! Noticing a peer that has gone without a word.

use std::io;
use std::time::Duration;

use tokio::time::Instant;

/// A peer cannot make us ping more often than this.
const SHORTEST_ASKED_INTERVAL: Duration = Duration::from_millis(100);
const LONGEST: Duration = Duration::from_secs(24 * 60 * 60);

/// When to ping a quiet peer, and how long to wait for a sign of life.
///
/// The default, 20 s and 20 s, keeps a connection through the idle timeouts of common proxies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeepAlive {
    interval: Duration,
    timeout: Duration,
}

impl KeepAlive {
    /// Pings after `interval` of silence, and gives the connection up after `timeout` more.
    pub fn new(interval: Duration, timeout: Duration) -> Self {
        Self {
            interval: interval.clamp(Duration::from_millis(1), LONGEST),
            timeout: timeout.min(LONGEST),
        }
    }

    /// The silence after which a ping is sent.
    pub fn interval(&self) -> Duration {
        self.interval
    }

    /// How long a ping may go unanswered.
    pub fn timeout(&self) -> Duration {
        self.timeout
    }
}

impl Default for KeepAlive {
    fn default() -> Self {
        Self::new(Duration::from_secs(20), Duration::from_secs(20))
    }
}

/// Works by looking back at each tick, so that traffic never has to touch a timer.
pub(super) struct Liveness {
    settings: KeepAlive,
    next_tick: Instant,
    heard: bool,
    spoke: bool,
    awaits_answer: bool,
}

impl Liveness {
    pub(super) fn new(settings: KeepAlive, now: Instant) -> Self {
        Self {
            settings,
            next_tick: now + settings.interval,
            heard: false,
            spoke: false,
            awaits_answer: false,
        }
    }

    /// The peer wants to hear from us this often, even while we are too busy to read its pings.
    pub(super) fn honour(&mut self, interval: Duration, now: Instant) {
        self.settings.interval = self.settings.interval.min(interval.max(SHORTEST_ASKED_INTERVAL));
        self.next_tick = now + self.settings.interval;
    }

    pub(super) fn note_heard(&mut self) {
        self.heard = true;
    }

    pub(super) fn note_spoke(&mut self) {
        self.spoke = true;
    }

    pub(super) fn next_tick(&self) -> Instant {
        self.next_tick
    }

    /// Says whether to ping, or that the peer is dead.
    pub(super) fn tick(&mut self, now: Instant) -> io::Result<bool> {
        let (heard, spoke) = (std::mem::take(&mut self.heard), std::mem::take(&mut self.spoke));
        if self.awaits_answer && !heard {
            return Err(io::Error::new(io::ErrorKind::TimedOut, "the peer did not answer a ping"));
        }
        self.awaits_answer = !heard;
        self.next_tick = now + if heard { self.settings.interval } else { self.settings.timeout };
        Ok(!heard || !spoke)
    }
}
