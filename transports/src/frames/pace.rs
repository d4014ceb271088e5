//! Telling the methods that are quick from those that compute.

use std::time::Duration;

/// A first poll that takes longer than this would be better spent on another core.
const SLOW: Duration = Duration::from_micros(25);
/// One slow poll may be the scheduler's doing. This many in a row are the method's.
const SLOW_IN_A_ROW: u8 = 3;
/// One that takes this long must not hold up the connection again.
const VERY_SLOW: Duration = Duration::from_millis(10);
/// Reading the clock costs much of a quick call, so one in this many is timed.
const SAMPLE_EVERY: u16 = 32;
/// After this many calls on tasks of their own, a method gets another chance.
const SPAWNED_CALLS: u16 = 4096;

/// How to start a call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Start {
    /// On the connection's task. Most handlers are done in one poll, and then never need a task.
    Inline,
    /// The same, followed by [`Pace::note`].
    InlineTimed,
    Spawned,
}

/// What one connection has learned of one method.
#[derive(Default)]
pub(super) struct Pace {
    calls_until_timed: u16,
    slow_polls: u8,
}

impl Pace {
    #[inline]
    pub(super) fn next(&mut self) -> Start {
        let Some(left) = self.calls_until_timed.checked_sub(1) else { return Start::InlineTimed };
        self.calls_until_timed = left;
        if self.slow_polls >= SLOW_IN_A_ROW { Start::Spawned } else { Start::Inline }
    }

    pub(super) fn note(&mut self, first_poll: Duration) {
        self.slow_polls = match first_poll {
            _ if first_poll > VERY_SLOW => SLOW_IN_A_ROW,
            _ if first_poll > SLOW => (self.slow_polls + 1).min(SLOW_IN_A_ROW),
            _ => 0,
        };
        self.calls_until_timed = match self.slow_polls {
            0 => SAMPLE_EVERY - 1,
            SLOW_IN_A_ROW => SPAWNED_CALLS,
            _ => 0,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn starts(pace: &mut Pace, first_poll: Duration, calls: usize) -> Vec<Start> {
        let call = |_| {
            let start = pace.next();
            if start == Start::InlineTimed {
                pace.note(first_poll);
            }
            start
        };
        (0..calls).map(call).collect()
    }

    #[test]
    fn a_quick_method_is_seldom_timed_and_never_spawned() {
        let starts = starts(&mut Pace::default(), Duration::from_micros(1), 320);
        assert_eq!(starts.iter().filter(|start| **start == Start::InlineTimed).count(), 10);
        assert!(!starts.contains(&Start::Spawned));
    }

    #[test]
    fn a_method_is_spawned_while_it_computes() {
        let mut pace = Pace::default();
        let slow = starts(&mut pace, Duration::from_micros(200), 100);
        assert!(slow[3..].iter().all(|start| *start == Start::Spawned));
        let quick = starts(&mut pace, Duration::from_micros(1), 5000);
        assert!(!quick[4100..].contains(&Start::Spawned));
    }
}
