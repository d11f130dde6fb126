//! Matching a linker script's file patterns as the linker does.

use std::hash::BuildHasher;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use bstr::ByteSlice;
use rustc_hash::FxBuildHasher;

use super::quirks::MemberPatterns;
use super::script::{Description, FilePattern};
use super::system::matches_wildcard;

const TAG_PREFIX: &str = "lto-pattern-";

/// The name of an input file or archive member.
#[derive(Clone, Copy)]
pub struct FileName<'a> {
    pub archive: Option<&'a Path>,
    pub file: &'a Path,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pattern<'a> {
    pub text: &'a [u8],
    /// Whether it is an argument of `EXCLUDE_FILE`.
    pub is_exclusion: bool,
}

impl<'a> Pattern<'a> {
    /// The patterns of `description`, each with its byte range in the script.
    pub fn list_in(description: &'a Description) -> impl Iterator<Item = (Self, Range<usize>)> {
        let convert = |pattern: &'a FilePattern, is_exclusion| {
            (
                Self {
                    text: &pattern.text,
                    is_exclusion,
                },
                pattern.range.clone(),
            )
        };
        let excluded = description
            .excluded
            .iter()
            .map(move |pattern| convert(pattern, true));
        excluded.chain([convert(&description.file, false)])
    }

    pub fn matches(self, name: FileName, style: MemberPatterns) -> bool {
        let file = name.file.as_os_str().as_bytes();
        let archive = name.archive.map(|archive| archive.as_os_str().as_bytes());
        let MemberPatterns::MemberName {
            literal_matches_archive,
        } = style
        else {
            let combined = archive.map(|archive| [archive, b"(", file, b")"].concat());
            return matches_wildcard(self.text, combined.as_deref().unwrap_or(file));
        };
        let matches_archive =
            |pattern| archive.is_some_and(|archive| matches_wildcard(pattern, archive));
        match self.text.split_once_str(":") {
            Some((b"", member)) => archive.is_none() && matches_wildcard(member, file),
            Some((archive, member)) => {
                matches_archive(archive) && (member.is_empty() || matches_wildcard(member, file))
            }
            None => {
                let is_literal = self.text.find_byteset("*?[").is_none();
                let covers_archive = self.is_exclusion || (is_literal && literal_matches_archive);
                matches_wildcard(self.text, file) || (covers_archive && matches_archive(self.text))
            }
        }
    }

    /// A directory name that is unique to this pattern.
    pub fn get_tag(self) -> String {
        format!("{TAG_PREFIX}{:016x}", FxBuildHasher.hash_one(self))
    }

    /// A pattern that matches any path with [`Self::get_tag`] in it.
    pub fn get_tag_pattern(self) -> String {
        format!("*{}*", self.get_tag())
    }

    pub fn is_for_tag(self) -> bool {
        self.text
            .strip_prefix(b"*")
            .is_some_and(|rest| rest.starts_with(TAG_PREFIX.as_bytes()))
    }
}
