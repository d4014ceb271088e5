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
/// Silence is seen only at the second tick after it began, so an interval has two.
pub(super) struct Liveness {
    settings: KeepAlive,
    next_tick: Instant,
    heard: bool,
    spoke: bool,
    heard_before: bool,
    /// Set while a ping is unanswered.
    gives_up_at: Option<Instant>,
}

impl Liveness {
    pub(super) fn new(settings: KeepAlive, now: Instant) -> Self {
        Self {
            settings,
            next_tick: now + settings.interval / 2,
            heard: false,
            spoke: false,
            heard_before: true,
            gives_up_at: None,
        }
    }

    /// The peer wants to hear from us this often, even while we are too busy to read its pings.
    pub(super) fn honour(&mut self, interval: Duration, now: Instant) {
        self.settings.interval = self.settings.interval.min(interval.max(SHORTEST_ASKED_INTERVAL));
        self.next_tick = now + self.settings.interval / 2;
    }

    pub(super) fn note_heard(&mut self) {
        self.heard = true;
    }

    pub(super) fn note_spoke(&mut self) {
        self.spoke = true;
    }

    /// A peer that is alive is heard within this time.
    pub(super) fn longest_silence(&self) -> Duration {
        self.settings.interval + self.settings.timeout
    }

    pub(super) fn next_tick(&self) -> Instant {
        self.next_tick
    }

    /// Says whether to ping, or that the peer is dead.
    pub(super) fn tick(&mut self, now: Instant) -> io::Result<bool> {
        let (heard, spoke) = (std::mem::take(&mut self.heard), std::mem::take(&mut self.spoke));
        self.gives_up_at.take_if(|_| heard);
        if self.gives_up_at.is_some_and(|time| time <= now) {
            return Err(io::Error::new(io::ErrorKind::TimedOut, "the peer did not answer a ping"));
        }
        let heard_before = std::mem::replace(&mut self.heard_before, heard);
        let asks = !heard && !heard_before && self.gives_up_at.is_none();
        if asks {
            self.gives_up_at = Some(now + self.settings.timeout);
        }
        let half_an_interval_on = now + self.settings.interval / 2;
        self.next_tick = self.gives_up_at.into_iter().fold(half_an_interval_on, Ord::min);
        Ok(asks || !spoke)
    }
}
