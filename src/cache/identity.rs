//! The identity of a loaded executable or library, for cache keys.
//!
//! Version numbers miss a distribution's patches and unreleased changes, so a file is identified by
//! its GNU build ID. The Rust toolchain's libLLVM has none and is identified by its content hash.
//! Hashing 200 MB takes longer than a small link, so the hash is memoised in the cache directory.

use std::fs::{self, File, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use borsh::{BorshDeserialize, BorshSerialize};
use once_cell::sync::OnceCell;

use super::key::{ContentHash, Key, KeyInput};
use super::{decode, encode, write_atomically};
use crate::{llvm, os};

/// A memo is not an entry: it does not count towards the cache's size.
const MEMO_PREFIX: &str = "llvmcache.identity-";

/// The builds of Ingot's engine and of LLVM in this process.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct BuildIdentity {
    engine: FileIdentity,
    llvm: FileIdentity,
}

#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
enum FileIdentity {
    BuildId(Vec<u8>),
    ContentHash(ContentHash),
    /// The file has no build ID and was not hashed. This is never part of a cache key.
    Unknown,
}

/// Changes whenever a file's contents do.
#[derive(Default, BorshSerialize)]
pub struct FileVersion {
    device: u64,
    inode: u64,
    size: u64,
    mtime: (i64, i64),
    /// Unlike the mtime, this cannot be restored after a write.
    ctime: (i64, i64),
}

impl BuildIdentity {
    /// `None` if a library has no build ID and was deleted or replaced after it was loaded.
    pub fn identify(cache_directory: &Path) -> Option<&'static Self> {
        static IDENTITY: OnceCell<Option<BuildIdentity>> = OnceCell::new();
        let identify_file = |address| match read_build_id(address) {
            FileIdentity::Unknown => hash_file(&os::find_mapped_file(address)?, cache_directory),
            build_id => Some(build_id),
        };
        let identity = IDENTITY.get_or_init(|| {
            let [engine, llvm] = get_code_addresses().map(identify_file);
            Some(Self {
                engine: engine?,
                llvm: llvm?,
            })
        });
        identity.as_ref()
    }

    /// As much of the identity as is known without hashing a file.
    pub fn read_build_ids() -> Self {
        let [engine, llvm] = get_code_addresses().map(read_build_id);
        Self { engine, llvm }
    }

    /// Whether this process runs the same builds, as far as they are known.
    pub fn matches_this_process(&self) -> bool {
        let matches = |(expected, address): (&FileIdentity, usize)| match expected {
            FileIdentity::Unknown => true,
            FileIdentity::BuildId(_) => *expected == read_build_id(address),
            FileIdentity::ContentHash(hash) => os::find_mapped_file(address)
                .and_then(|path| os::read_file(&path).ok())
                .is_some_and(|contents| blake3::hash(&contents) == *hash),
        };
        [&self.engine, &self.llvm]
            .into_iter()
            .zip(get_code_addresses())
            .all(matches)
    }
}

/// An address in the engine's code, and one in LLVM's.
fn get_code_addresses() -> [usize; 2] {
    [
        hash_file as *const () as usize,
        llvm::process::code_address(),
    ]
}

fn read_build_id(address: usize) -> FileIdentity {
    os::build_id(address).map_or(FileIdentity::Unknown, FileIdentity::BuildId)
}

fn hash_file(path: &Path, cache_directory: &Path) -> Option<FileIdentity> {
    let file = File::open(path).ok()?;
    let key = compute_memo_key(&file.metadata().ok()?);
    let memo_path = cache_directory.join(format!("{MEMO_PREFIX}{key}"));
    let memo = fs::read(&memo_path).ok();
    if let Some(identity) = memo.and_then(|memo| decode(key, &memo)) {
        return Some(identity);
    }
    let hash = blake3::hash(&os::read_open_file(&file).ok()?);
    let identity = FileIdentity::ContentHash(hash.into());
    let _ = encode(key, &identity).and_then(|memo| write_atomically(&memo_path, &memo));
    Some(identity)
}

fn compute_memo_key(metadata: &Metadata) -> Key {
    Key::new(&KeyInput::IdentityMemo(FileVersion {
        device: metadata.dev(),
        inode: metadata.ino(),
        size: metadata.size(),
        mtime: (metadata.mtime(), metadata.mtime_nsec()),
        ctime: (metadata.ctime(), metadata.ctime_nsec()),
    }))
}

/// Deletes the memos that were written at least `minimum_age` ago.
pub(super) fn delete_memos(cache_directory: &Path, minimum_age: Duration) {
    let is_expired = |file: &fs::DirEntry| {
        let modified = file.metadata().and_then(|metadata| metadata.modified());
        modified.is_ok_and(|time| time.elapsed().unwrap_or_default() >= minimum_age)
    };
    let files = fs::read_dir(cache_directory).into_iter().flatten();
    for file in files.flatten() {
        if file.file_name().to_string_lossy().starts_with(MEMO_PREFIX) && is_expired(&file) {
            let _ = fs::remove_file(file.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_memo_is_used_until_the_file_changes() {
        let root = tempfile::tempdir().unwrap();
        let (library, cache) = (root.path().join("library"), root.path().join("cache"));
        let hash = |contents| Some(FileIdentity::ContentHash(blake3::hash(contents).into()));
        fs::write(&library, b"old").unwrap();
        assert_eq!(hash_file(&library, &cache), hash(b"old"));

        let metadata = library.metadata().unwrap();
        let memo = cache.read_dir().unwrap().next().unwrap().unwrap().path();
        let marker = encode(compute_memo_key(&metadata), &hash(b"memo").unwrap());
        fs::write(&memo, marker.unwrap()).unwrap();
        assert_eq!(hash_file(&library, &cache), hash(b"memo"));
        fs::write(&memo, b"damaged").unwrap();
        assert_eq!(hash_file(&library, &cache), hash(b"old"));

        // Only the ctime differs, once the file system's clock has advanced.
        std::thread::sleep(Duration::from_millis(20));
        fs::write(&library, b"new").unwrap();
        let file = File::open(&library).unwrap();
        file.set_modified(metadata.modified().unwrap()).unwrap();
        assert_eq!(hash_file(&library, &cache), hash(b"new"));

        delete_memos(&cache, Duration::from_secs(3600));
        assert_eq!(cache.read_dir().unwrap().count(), 2);
        delete_memos(&cache, Duration::ZERO);
        assert_eq!(cache.read_dir().unwrap().count(), 0);
    }
}
