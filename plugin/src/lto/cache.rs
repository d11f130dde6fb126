//! The limits that a client puts on the ThinLTO cache.

use std::time::Duration;

use ingot_lto::cache::Policy;

#[derive(Clone, Copy)]
pub enum Limit {
    /// Seconds between prunings. A negative number means never.
    Interval(i64),
    /// Seconds for which an unused entry stays.
    Expiry(u64),
    Percent(u64),
    Bytes(u64),
    Files(u64),
}

/// The policy after these limits, in order. A zero leaves a limit as it was.
pub fn policy<'a>(limits: impl IntoIterator<Item = &'a Limit>) -> Policy {
    let (mut policy, mut prunes) = (Policy::default(), true);
    for limit in limits {
        match *limit {
            Limit::Interval(seconds) => {
                (prunes, policy.interval) =
                    (seconds >= 0, Duration::from_secs(seconds.unsigned_abs()));
            }
            Limit::Expiry(0) | Limit::Percent(0) | Limit::Bytes(0) | Limit::Files(0) => {}
            Limit::Expiry(seconds) => policy.expiry = Duration::from_secs(seconds),
            Limit::Percent(percent) => policy.percent_of_space = percent.min(100),
            Limit::Bytes(bytes) => policy.bytes = bytes,
            Limit::Files(files) => policy.files = files,
        }
    }
    let unlimited = Policy {
        interval: Duration::MAX,
        expiry: Duration::ZERO,
        percent_of_space: 0,
        bytes: 0,
        files: 0,
    };
    if prunes { policy } else { unlimited }
}
