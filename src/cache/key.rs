//! Cache keys. Everything that an entry depends on is a named field in this file.
//!
//! A key is the BLAKE3 hash of a [`KeyInput`] serialised with borsh. Borsh prefixes each sequence
//! with its length and each variant with its index, so different inputs never give the same bytes.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::{fmt, io};

use borsh::{BorshDeserialize, BorshSerialize};

use super::identity::{BuildIdentity, FileVersion};
use crate::config::{CodeOptions, Phase};
use crate::resolve::Commons;
use crate::split::Limits;
use crate::{Diagnostic, Resolution};

pub type ContentHash = [u8; blake3::OUT_LEN];

#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Key(ContentHash);

#[derive(BorshSerialize)]
pub enum KeyInput<'a> {
    Settings(SettingsKey<'a>),
    ThinLink(ThinLinkKey<'a>),
    ThinModule(ThinModuleKey<'a>),
    Entry {
        /// The key of a [`SettingsKey`].
        settings: Key,
        /// For the levels that are keyed by IR: the hash of its bitcode, without source checksums.
        bitcode_hash: Option<ContentHash>,
        level: LevelKey<'a>,
    },
    /// The memoised content hash of a library.
    IdentityMemo(FileVersion),
    /// The checksum key for the data that a link and its distributed jobs exchange.
    Job,
}

/// Everything that can change an object, apart from its module.
#[derive(BorshSerialize)]
pub struct SettingsKey<'a> {
    pub build: &'a BuildIdentity,
    pub code: &'a CodeOptions,
    /// Every option that LLVM has parsed in this process, those of earlier links included.
    #[borsh(serialize_with = "serialize_os_strings")]
    pub llvm_options: Vec<OsString>,
    /// The contents of the files that the settings name.
    pub file_hashes: Vec<ContentHash>,
    pub verify: bool,
    pub keep_value_names: bool,
    pub remarks_with_hotness: bool,
    pub remarks_hotness_threshold: Option<u64>,
    /// `None` if distributed jobs produce what the link itself would.
    pub remote_compiler: Option<RemoteCompilerKey<'a>>,
}

#[derive(BorshSerialize)]
pub struct RemoteCompilerKey<'a> {
    /// The value of `thinlto-remote-compiler-id=`, or `None` for `ingot`, which checks its own build.
    pub declared_id: Option<&'a [u8]>,
    pub program: Option<&'a [u8]>,
    pub leading_arguments: Vec<&'a [u8]>,
    pub arguments: Vec<&'a [u8]>,
}

/// The results of the thin link that any module's code may depend on.
#[derive(BorshSerialize)]
pub struct ThinLinkKey<'a> {
    /// Sorted by name.
    pub type_constants: Vec<(&'a [u8], u64)>,
    pub memory_facts: Vec<u8>,
    pub index_flags: u64,
    /// The program's number of basic blocks, which scales a partial sample profile.
    pub block_count: u64,
}

/// Everything that a ThinLTO module's code depends on, apart from the code that it imports.
#[derive(BorshSerialize)]
pub struct ThinModuleKey<'a> {
    /// The key of a [`ThinLinkKey`].
    pub thin_link: Key,
    pub content_hash: &'a ContentHash,
    /// The digest of the thin link's decisions about this module.
    pub index_digest: Vec<u8>,
    pub tag: u64,
    pub commons: &'a Commons,
    pub limits: &'a Limits,
    /// With split DWARF, the task number in the name of the `.dwo` file, which the object holds.
    pub dwo_number: Option<usize>,
}

/// The part of a key that is specific to the entry's [`super::Level`].
#[derive(BorshSerialize)]
pub enum LevelKey<'a> {
    Link {
        inputs: Vec<LinkInputKey<'a>>,
    },
    Module {
        /// The key of a [`ThinModuleKey`].
        module: Key,
        import_source_hashes: Vec<&'a ContentHash>,
    },
    Imported {
        /// The key of a [`ThinModuleKey`].
        module: Key,
        /// The warnings of importing, which the entry replays.
        diagnostics: &'a [Diagnostic],
    },
    Partition {
        phase: Phase,
        dwo_path: Option<&'a [u8]>,
    },
}

#[derive(BorshSerialize)]
pub struct LinkInputKey<'a> {
    pub name: &'a [u8],
    pub content_hash: &'a ContentHash,
    pub resolutions: &'a [Resolution],
    pub group: usize,
}

impl Key {
    pub fn new(input: &KeyInput) -> Self {
        // BLAKE3 is several times faster on large writes than on borsh's single fields.
        let bytes = borsh::to_vec(input).expect("no sequence in a key has 2^32 items");
        Self(blake3::hash(&bytes).into())
    }

    pub(super) fn authenticate(self, contents: &[u8]) -> blake3::Hash {
        blake3::keyed_hash(&self.0, contents)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        blake3::Hash::from(self.0).fmt(formatter)
    }
}

/// For `#[borsh(serialize_with)]` on an `Option` or `Vec` of paths or OS strings: their exact bytes.
pub fn serialize_os_strings<'a, T: AsRef<OsStr> + 'a>(
    strings: impl IntoIterator<Item = &'a T>,
    writer: &mut impl io::Write,
) -> io::Result<()> {
    let bytes = strings.into_iter().map(|string| string.as_ref().as_bytes());
    Vec::from_iter(bytes).serialize(writer)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Options whose values differ only in separators and in the boundaries between fields.
    fn generate_options() -> impl Strategy<Value = Vec<String>> {
        let option =
            "(dwo_dir|sample-profile|load-pass-plugin|pass-plugin-input)=[a/]{0,2}|-a{1,2}";
        prop::collection::vec(option, 0..3)
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, ..crate::tests::seeded() })]

        #[test]
        fn only_equal_options_serialize_equally(first in generate_options(), second in generate_options()) {
            let [first, second] = [first, second].map(|words| {
                let mut options = crate::config::Options::default();
                options.parse(words.into_iter().map(OsString::from)).unwrap();
                options.config.code
            });
            // Unlike `PartialEq`, `Debug` distinguishes the spellings of a path.
            prop_assert_eq!(
                borsh::to_vec(&first).unwrap() == borsh::to_vec(&second).unwrap(),
                format!("{first:?}") == format!("{second:?}")
            );
        }
    }
}
