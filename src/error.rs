//! What can go wrong in a link.

use std::io;
use std::path::{Path, PathBuf};

/// The result of anything in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// A failed link. Each message names the file or option at fault, the cause and the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file starts like bitcode but cannot be read.
    #[error("{file}: {cause}; the bitcode is damaged or cut short, so compile the file again")]
    DamagedInput {
        /// The input's name.
        file: String,
        /// What LLVM found.
        cause: String,
    },
    /// A file was written by a later LLVM than the one in use.
    #[error(
        "{file}: the bitcode is from LLVM {producer}, but Ingot uses LLVM {ours}; \
         drop any llvm-version= option, install an Ingot with an engine for that LLVM, \
         or compile the file with LLVM {ours} or older"
    )]
    NewerInput {
        /// The input's name.
        file: String,
        /// The version that wrote it.
        producer: String,
        /// The version in use.
        ours: String,
    },
    /// An input is sound but cannot be part of this link.
    #[error("{file}: {cause}")]
    UnusableInput {
        /// The input's name.
        file: String,
        /// Why not, and what to do.
        cause: String,
    },
    /// A regular LTO module does not go with the ones before it.
    #[error("Failed to link module {file}: {cause}; compile all files with matching options")]
    Merge {
        /// The input's name.
        file: String,
        /// What LLVM found.
        cause: String,
    },
    /// An option is unknown, or its value is wrong.
    #[error("bad option '{option}': {cause}")]
    BadOption {
        /// The option as the user wrote it.
        option: String,
        /// What is wrong, and what to write instead.
        cause: String,
    },
    /// A file cannot be read or written.
    #[error("Could not {action} {}: {source}; {}", path.display(), remedy(source))]
    Io {
        /// What was tried, such as "open file".
        action: &'static str,
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// Optimising or compiling a module failed.
    #[error("while compiling {module}: {cause}")]
    Task {
        /// The module, which is `ld-temp.o` for the merged one.
        module: String,
        /// What went wrong.
        cause: String,
    },
    /// The link as a whole cannot go on.
    #[error("{0}")]
    Link(String),
}

impl Error {
    /// For `map_err`: adds the action and the path to an I/O error.
    pub fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io {
            action,
            path: path.to_owned(),
            source,
        }
    }

    pub(crate) fn task(module: &[u8]) -> impl FnOnce(String) -> Self {
        move |cause| Self::Task {
            module: String::from_utf8_lossy(module).into_owned(),
            cause,
        }
    }
}

fn remedy(error: &io::Error) -> &'static str {
    match error.raw_os_error() {
        Some(libc::ENOSPC | libc::EDQUOT | libc::EFBIG) => "free some space",
        Some(libc::EMFILE | libc::ENFILE) => "raise the limit with `ulimit -n`",
        _ => "check the path and its permissions",
    }
}
