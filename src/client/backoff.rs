//! How long to wait before trying again.

use std::time::Duration;

const FIRST: Duration = Duration::from_millis(20);
const LONGEST: Duration = Duration::from_secs(2);

/// The pause after this many failures in a row. One may be chance, and costs none. After that it
/// doubles, less a random part of up to half, so that a server's clients do not return as one.
pub(super) fn pause(failures: u32) -> Duration {
    let Some(doublings) = failures.checked_sub(2) else { return Duration::ZERO };
    let whole = FIRST.saturating_mul(2u32.saturating_pow(doublings)).min(LONGEST);
    whole.mul_f64(1.0 - fastrand::f64() / 2.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_double_up_to_a_bound_and_differ() {
        fastrand::seed(7);
        assert_eq!(pause(1), Duration::ZERO);
        assert!((FIRST * 2..=FIRST * 4).contains(&pause(4)));
        assert!((LONGEST / 2..=LONGEST).contains(&pause(u32::MAX)));
        assert_ne!(pause(10), pause(10));
    }
}
