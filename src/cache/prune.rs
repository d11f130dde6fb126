//! Measuring a cache and deleting its entries. No other file in the folder is touched.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::PREFIX;
use super::Policy;
use super::identity::delete_memos;
use crate::{Error, Result, os};

/// Follows the prefix in the name of an entry that is being written.
pub(super) const UNFINISHED: &str = "unfinished-";
/// A file that has been unfinished for this long was left by a killed link.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);
/// Its time is that of the last pruning.
const TIMESTAMP: &str = "llvmcache.timestamp";

/// An amount of entries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// How many.
    pub files: u64,
    /// Their size.
    pub bytes: u64,
}

struct Entry {
    path: PathBuf,
    bytes: u64,
    idle: Duration,
    is_unfinished: bool,
}

/// LLVMgold and lld share the prefix, but their keys are SHA-1 hashes, which are shorter than ours.
fn is_from_llvm(key: &str) -> bool {
    key.len() == 40 && key.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn entries(folder: &Path) -> Result<Vec<Entry>> {
    let listing = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        listing => listing.map_err(Error::io("read folder", folder))?,
    };
    // Another link may delete an entry at any moment.
    let entry = |file: fs::DirEntry| {
        let name = file.file_name();
        let key = name.to_str()?.strip_prefix(PREFIX)?;
        if is_from_llvm(key) {
            return None;
        }
        let metadata = file.metadata().ok().filter(fs::Metadata::is_file)?;
        // A user who may only read an entry cannot set its mtime, but the kernel updates its atime.
        let last_use = metadata.modified().ok().max(metadata.accessed().ok())?;
        let idle = last_use.elapsed().unwrap_or_default();
        Some(Entry {
            path: file.path(),
            bytes: metadata.len(),
            idle,
            is_unfinished: key.starts_with(UNFINISHED),
        })
    };
    Ok(listing.flatten().filter_map(entry).collect())
}

fn total(entries: &[Entry]) -> Usage {
    Usage {
        files: entries.len() as u64,
        bytes: entries.iter().map(|entry| entry.bytes).sum(),
    }
}

fn delete(entries: &[Entry]) -> Result<Usage> {
    for entry in entries {
        match fs::remove_file(&entry.path) {
            Err(error) if error.kind() != ErrorKind::NotFound => {
                return Err(Error::io("delete", &entry.path)(error));
            }
            _ => {}
        }
    }
    Ok(total(entries))
}

/// What the cache in `folder` holds.
pub fn usage(folder: &Path) -> Result<Usage> {
    Ok(total(&entries(folder)?))
}

/// Deletes every entry, and returns how much that was.
pub fn clear(folder: &Path) -> Result<Usage> {
    delete_memos(folder, Duration::ZERO);
    delete(&entries(folder)?)
}

/// Deletes the entries that have been unused longest until the cache meets the policy, and returns
/// how much that was.
pub fn prune(folder: &Path, policy: &Policy) -> Result<Usage> {
    if !policy.expiry.is_zero() {
        delete_memos(folder, policy.expiry);
    }
    let mut entries = entries(folder)?;
    entries.sort_by_key(|entry| entry.idle);
    let limit = |limit: u64| if limit == 0 { u64::MAX } else { limit };
    let space = os::free_space(folder).map(|free| free.saturating_add(total(&entries).bytes));
    let share = space.map_or(0, |space| space / 100 * policy.percent_of_space);
    let most_bytes = limit(policy.bytes).min(limit(share));

    let mut kept = Usage::default();
    entries.retain(|entry| {
        if entry.is_unfinished {
            return entry.idle > ABANDONED_AFTER;
        }
        kept = Usage {
            files: kept.files + 1,
            bytes: kept.bytes + entry.bytes,
        };
        let has_expired = !policy.expiry.is_zero() && entry.idle > policy.expiry;
        has_expired || kept.bytes > most_bytes || kept.files > limit(policy.files)
    });
    delete(&entries)
}

/// Prunes if the policy's interval has passed. A failure only leaves the work to a later link.
pub(crate) fn prune_when_due(folder: &Path, policy: &Policy) {
    let timestamp = folder.join(TIMESTAMP);
    let since_last = fs::metadata(&timestamp)
        .and_then(|metadata| metadata.modified())
        .ok()
        .and_then(|time| time.elapsed().ok());
    if since_last.is_none_or(|since_last| since_last >= policy.interval)
        && fs::write(timestamp, []).is_ok()
    {
        let _ = prune(folder, policy);
    }
}
