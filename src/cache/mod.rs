//! The cache: one folder of entries, each named by the hash of all that went into it.
//!
//! It holds whole links, ThinLTO modules and partitions. It is never fatal: an entry that cannot be
//! read, written or trusted costs the time to make it again.

mod asm_includes;
mod checksums;
mod identity;
pub(crate) mod key;
mod prune;
mod settings;

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use borsh::{BorshDeserialize, BorshSerialize};

pub use crate::config::cache_policy::Policy;
pub(crate) use asm_includes::may_include_files;
pub(crate) use checksums::Checksums;
pub(crate) use identity::BuildIdentity;
pub(crate) use key::Key;
pub(crate) use prune::prune_when_due;
pub use prune::{Usage, clear, prune, usage};
pub(crate) use settings::files_read;

use crate::output::Piece;
use crate::{Config, os};
use checksums::Hex;
use key::{ContentHash, KeyInput, LevelKey};

/// How every entry's name starts. It is LLVM's prefix, so that tools which tidy LLVM's caches work.
const PREFIX: &str = "llvmcache-";

/// How much of a link an entry holds.
#[derive(Clone, Copy)]
pub(crate) enum Level {
    Link,
    Module,
    /// A ThinLTO module by what it has imported, and not by the whole files that it imported from.
    Imported,
    Partition,
}

/// Where in the cache some results belong.
#[derive(Clone, BorshSerialize, BorshDeserialize)]
pub(crate) struct Address {
    key: Key,
    /// The source files' checksums, which the results must have but which the key leaves out.
    checksums: Vec<Hex>,
}

#[derive(BorshSerialize, BorshDeserialize)]
enum Entry {
    /// With the checksums that they were compiled with.
    Pieces(Vec<Arc<Piece>>, Vec<Hex>),
    Link(Address),
}

/// The cache, as one link uses it.
pub(crate) struct Cache {
    folder: PathBuf,
    /// What all of this link's keys have in common.
    settings: Key,
    /// Misses and hits, for each level.
    counts: [[AtomicUsize; 2]; 4],
}

impl Cache {
    /// `None` if there is no cache, if a hit would skip something that the user asked to see, or if
    /// the objects depend on something that no key can cover.
    pub fn open(config: &Config) -> Option<Self> {
        let folder = config.cache_dir.clone()?;
        let options = crate::llvm::process::parsed_options();
        let is_observed = !config.hooks.is_empty()
            || config.remarks.file.is_some()
            || config.stats_file.is_some()
            || config.debug_pass_manager
            || options.iter().any(|option| reports_from_passes(option));
        if is_observed || settings::has_unknown_inputs(config) {
            return None;
        }
        let build = BuildIdentity::identify(&folder)?;
        let settings = settings::compute_settings_key(config, build, options)?;
        Some(Self {
            folder,
            settings,
            counts: Default::default(),
        })
    }

    pub fn address(&self, level: LevelKey) -> Address {
        Address {
            key: self.compute_key(None, level),
            checksums: Vec::new(),
        }
    }

    /// The address of what a module compiles to, given as bare bitcode.
    pub fn address_of_bitcode(
        &self,
        bitcode: &[u8],
        checksums: &Checksums,
        level: LevelKey,
    ) -> Address {
        let (digest, checksums) = checksums.hash_without(bitcode);
        Address {
            key: self.compute_key(Some(digest.into()), level),
            checksums,
        }
    }

    fn compute_key(&self, bitcode_hash: Option<ContentHash>, level: LevelKey) -> Key {
        Key::new(&KeyInput::Entry {
            settings: self.settings,
            bitcode_hash,
            level,
        })
    }

    pub fn get(&self, level: Level, address: &Address) -> Option<Vec<Piece>> {
        let pieces = match self.entry(address) {
            Some(Entry::Link(target)) => {
                self.entry(&target).and_then(|entry| entry.pieces(&target))
            }
            entry => entry.and_then(|entry| entry.pieces(address)),
        };
        self.counts[level as usize][usize::from(pieces.is_some())].fetch_add(1, Ordering::Relaxed);
        pieces
    }

    /// Stores the pieces, if all of them may be cached.
    pub fn put(&self, address: &Address, pieces: &[Arc<Piece>]) {
        let checksums = &address.checksums;
        let is_fit =
            |piece: &Arc<Piece>| piece.cacheable && checksums::can_replace(piece, checksums);
        if pieces.iter().all(is_fit) {
            let _ = self.write(
                address.key,
                &Entry::Pieces(pieces.to_vec(), checksums.clone()),
            );
        }
    }

    /// Has `address` lead to whatever is or will be at `target`.
    pub fn link(&self, address: &Address, target: &Address) {
        let _ = self.write(address.key, &Entry::Link(target.clone()));
    }

    /// The hits and the look-ups at a level.
    pub fn score(&self, level: Level) -> (usize, usize) {
        let [misses, hits] = self.counts[level as usize]
            .each_ref()
            .map(|count| count.load(Ordering::Relaxed));
        (hits, hits + misses)
    }

    fn path(&self, key: Key) -> PathBuf {
        self.folder.join(format!("{PREFIX}{key}"))
    }

    fn entry(&self, address: &Address) -> Option<Entry> {
        let mut file = File::open(self.path(address.key)).ok()?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok()?;
        // Pruning goes by this time. A read-only cache still serves hits.
        os::touch_file(&file);
        decode(address.key, &bytes)
    }

    fn write(&self, key: Key, entry: &Entry) -> io::Result<()> {
        write_atomically(&self.path(key), &encode(key, entry)?)
    }
}

fn write_atomically(path: &Path, contents: &[u8]) -> io::Result<()> {
    let directory = path.parent().unwrap_or(path);
    fs::create_dir_all(directory)?;
    // The umask decides who else may use it. What a kill leaves behind is pruned like an entry.
    let mut file = tempfile::Builder::new()
        .prefix(&format!("{PREFIX}{}", prune::UNFINISHED))
        .permissions(fs::Permissions::from_mode(0o666))
        .tempfile_in(directory)?;
    file.write_all(contents)?;
    file.persist(path)?;
    Ok(())
}

impl Entry {
    fn pieces(self, address: &Address) -> Option<Vec<Piece>> {
        let Self::Pieces(pieces, checksums) = self else {
            return None;
        };
        let mut pieces: Vec<_> = pieces.into_iter().map(Arc::unwrap_or_clone).collect();
        for piece in &mut pieces {
            checksums::replace(piece, &checksums, &address.checksums);
        }
        Some(pieces)
    }
}

/// Whether an option makes LLVM print or write something while passes run.
fn reports_from_passes(option: &OsStr) -> bool {
    let option = option.to_string_lossy();
    let mut words = option.split('=').next().unwrap_or_default().split('-');
    let reports = [
        "print", "dump", "view", "dot", "debug", "stats", "time", "report", "output", "export",
        "bisect", "usage",
    ];
    words.any(|word| reports.contains(&word))
}

/// An entry is a checksum of its key and its contents, and then the contents.
pub(crate) fn encode(key: Key, entry: &impl BorshSerialize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; blake3::OUT_LEN];
    entry.serialize(&mut bytes)?;
    let (checksum, contents) = bytes.split_at_mut(blake3::OUT_LEN);
    checksum.copy_from_slice(key.authenticate(contents).as_bytes());
    Ok(bytes)
}

pub(crate) fn decode<T: BorshDeserialize>(key: Key, bytes: &[u8]) -> Option<T> {
    let (checksum, contents) = bytes.split_at_checked(blake3::OUT_LEN)?;
    (key.authenticate(contents) == *checksum).then(|| borsh::from_slice(contents).ok())?
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::tests::seeded())]

        #[test]
        fn only_a_whole_entry_under_its_own_key_is_read(contents: Vec<u8>, at: prop::sample::Index, flip in 1..=255u8) {
            let (key, other) = (Key::new(&KeyInput::Job), Key::new(&KeyInput::IdentityMemo(Default::default())));
            let mut bytes = encode(key, &contents).unwrap();
            let at = at.index(bytes.len());
            prop_assert_eq!(decode(key, &bytes), Some(contents));
            prop_assert_eq!(decode::<Vec<u8>>(other, &bytes), None);
            prop_assert_eq!(decode::<Vec<u8>>(key, &bytes[..at]), None);
            bytes[at] ^= flip;
            prop_assert_eq!(decode::<Vec<u8>>(key, &bytes), None);
        }
    }
}
