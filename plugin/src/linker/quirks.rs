//! How linkers differ in their use of the plugin protocol. No other module tests which one it is.

/// A linker, as its transfer vector identifies it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linker {
    Gold,
    /// `version` is `major * 100 + minor`.
    GnuLd {
        version: i32,
    },
    /// Its version string cannot be read: mold frees it before the plugin sees it.
    Mold,
    /// Any linker that does not identify itself, such as wild.
    Unknown,
}

/// The order in which a linker passes files to the claim hook.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClaimOrder {
    /// Link order. Under `--threads`, only archive members keep it.
    Sequential,
    /// Every archive member is offered, possibly from several threads.
    Unordered,
}

/// What the file patterns of a linker script are compared with, for an archive member.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemberPatterns {
    /// `ARCHIVE(MEMBER)`.
    CombinedName,
    /// The member's name, or both names if the pattern is `ARCHIVE:MEMBER`.
    MemberName {
        /// A pattern without wildcards also selects all members of the archive of that name.
        literal_matches_archive: bool,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Quirks {
    pub claim_order: ClaimOrder,
    pub member_patterns: MemberPatterns,
    /// The library directories that follow those of `-L`, under the sysroot.
    pub default_directories: &'static [&'static str],
    /// An archive satisfies only references that precede it. After LTO, it also loses to any
    /// shared library.
    pub searches_archives_in_order: bool,
    /// It claims members that it only inspects, and reports their definitions as prevailing.
    pub claims_unlinked_members: bool,
    /// It passes fat LTO objects to the claim hook.
    pub offers_fat_objects: bool,
    /// It keeps a descriptor for each claimed file until `release_input_file`.
    pub holds_claimed_descriptors: bool,
    /// It takes `NAME@VERSION` from a plugin as one name.
    pub ignores_symbol_versions: bool,
    /// It forgets the size of a common symbol when an added object has an undefined reference to it.
    pub forgets_common_sizes: bool,
    /// It rejects references to absolute symbols from position-independent code.
    pub rejects_absolute_symbols: bool,
    /// It creates the output file before LTO.
    pub creates_output_early: bool,
    /// It reads an object within `add_input_file`, and may exit without calling the cleanup hook.
    pub reads_objects_immediately: bool,
}

/// The values that are correct for a linker about which nothing is known.
const UNKNOWN: Quirks = Quirks {
    claim_order: ClaimOrder::Unordered,
    member_patterns: MemberPatterns::MemberName {
        literal_matches_archive: false,
    },
    default_directories: &[],
    searches_archives_in_order: false,
    claims_unlinked_members: false,
    offers_fat_objects: true,
    holds_claimed_descriptors: false,
    ignores_symbol_versions: false,
    forgets_common_sizes: false,
    rejects_absolute_symbols: false,
    creates_output_early: false,
    reads_objects_immediately: false,
};

impl Default for Quirks {
    fn default() -> Self {
        UNKNOWN
    }
}

impl Linker {
    pub fn quirks(self) -> Quirks {
        match self {
            Self::Gold => Quirks {
                claim_order: ClaimOrder::Sequential,
                member_patterns: MemberPatterns::CombinedName,
                default_directories: &["/lib", "/usr/lib"],
                searches_archives_in_order: true,
                forgets_common_sizes: true,
                ..UNKNOWN
            },
            Self::GnuLd { version } => Quirks {
                claim_order: ClaimOrder::Sequential,
                member_patterns: MemberPatterns::MemberName {
                    literal_matches_archive: version >= 241,
                },
                default_directories: &[
                    "/usr/local/lib64",
                    "/lib64",
                    "/usr/lib64",
                    "/usr/local/lib",
                    "/lib",
                    "/usr/lib",
                ],
                searches_archives_in_order: true,
                claims_unlinked_members: true,
                holds_claimed_descriptors: true,
                rejects_absolute_symbols: true,
                creates_output_early: true,
                ..UNKNOWN
            },
            Self::Mold => Quirks {
                offers_fat_objects: false,
                ignores_symbol_versions: true,
                reads_objects_immediately: true,
                ..UNKNOWN
            },
            Self::Unknown => UNKNOWN,
        }
    }
}
