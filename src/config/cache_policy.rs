//! When a cache's entries are deleted, in the syntax of LLVM's `cache-policy=`.

use std::str::FromStr;
use std::time::Duration;

/// Limits on a cache. A limit of zero is no limit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Policy {
    /// A link prunes the cache only if this long has passed since the last pruning.
    pub interval: Duration,
    /// Entries unused for this long are deleted.
    pub expiry: Duration,
    /// The cache's share, in percent, of itself and the free space beside it.
    pub percent_of_space: u64,
    /// Its size in bytes.
    pub bytes: u64,
    /// Its number of entries.
    pub files: u64,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            interval: Duration::from_secs(20 * 60),
            expiry: Duration::from_secs(7 * 24 * 3600),
            percent_of_space: 75,
            bytes: 10 << 30,
            files: 1_000_000,
        }
    }
}

impl FromStr for Policy {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut policy = Self::default();
        for setting in text.split_terminator(':') {
            let (name, value) = setting.split_once('=').unwrap_or((setting, ""));
            match name {
                "prune_interval" => policy.interval = parse_duration(value)?,
                "prune_after" => policy.expiry = parse_duration(value)?,
                "cache_size" => {
                    let percent = scaled(value, &[("%", 1)]).filter(|percent| *percent <= 100);
                    policy.percent_of_space =
                        percent.ok_or(format!("'{value}' must be a percentage from 0% to 100%"))?;
                }
                "cache_size_bytes" => policy.bytes = parse_size(value)?,
                "cache_size_files" => {
                    policy.files =
                        scaled(value, &[("", 1)]).ok_or(format!("'{value}' must be a number"))?
                }
                _ => {
                    return Err(format!(
                        "unknown key '{name}'; use prune_interval, prune_after, cache_size, cache_size_bytes or cache_size_files"
                    ));
                }
            }
        }
        Ok(policy)
    }
}

/// Reads a number of bytes, which may end in `k`, `m` or `g`.
pub fn parse_size(text: &str) -> Result<u64, String> {
    let units = [("k", 1 << 10), ("m", 1 << 20), ("g", 1 << 30), ("", 1)];
    scaled(&text.to_ascii_lowercase(), &units).ok_or(format!(
        "'{text}' must be a number of bytes, which may end in k, m or g"
    ))
}

fn parse_duration(text: &str) -> Result<Duration, String> {
    let seconds = scaled(text, &[("s", 1), ("m", 60), ("h", 3600)]);
    seconds
        .map(Duration::from_secs)
        .ok_or(format!("'{text}' must be a number that ends in s, m or h"))
}

fn scaled(text: &str, units: &[(&str, u64)]) -> Option<u64> {
    let (number, scale) = units
        .iter()
        .find_map(|(unit, scale)| Some((text.strip_suffix(unit)?, scale)))?;
    number.parse::<u64>().ok()?.checked_mul(*scale)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn reads_every_key() {
        let policy =
            "prune_interval=0s:prune_after=2h:cache_size=5%:cache_size_bytes=3M:cache_size_files=7"
                .parse();
        let (interval, expiry) = (Duration::ZERO, Duration::from_secs(7200));
        assert_eq!(
            policy,
            Ok(Policy {
                interval,
                expiry,
                percent_of_space: 5,
                bytes: 3 << 20,
                files: 7
            })
        );
        assert_eq!("".parse(), Ok(Policy::default()));
    }

    #[test]
    fn refuses_what_it_cannot_hold() {
        for text in [
            "prune_after=1",
            "cache_size=101%",
            "cache_size_bytes=99999999999999g",
            "size=1",
            "prune_after",
        ] {
            assert!(text.parse::<Policy>().is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::tests::seeded())]

        #[test]
        fn any_text_is_refused_or_within_range(text in "(prune_after|cache_size|cache_size_bytes|[=:%hgé]|[0-9]{1,22}){0,8}") {
            prop_assert!(text.parse::<Policy>().is_ok_and(|policy| policy.percent_of_space > 100).eq(&false));
        }
    }
}
