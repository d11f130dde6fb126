//! An *engine* is Ingot built for one major version of LLVM. This crate links no LLVM: it lists the
//! supported versions, finds the installed engines, chooses one, and loads it.

mod choice;
mod installed;
mod load;
mod versions;

pub use choice::{MINIMUM_VARIABLE, Request};
pub use installed::{ENGINE_FILE, Engine, LIBRARY_FILE, find_installed};
pub use load::{LoadedEngine, get_library_path};
pub use versions::{LLVM_VERSIONS, LlvmVersion, find_version};

/// A failure to choose or load an engine.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

/// The result of choosing or loading an engine.
pub type Result<T> = std::result::Result<T, Error>;

/// Holds a few file descriptors, to be closed when a linker may have used up the rest.
pub fn reserve_descriptors() -> Vec<std::fs::File> {
    const COUNT: usize = 8;
    (0..COUNT)
        .filter_map(|_| std::fs::File::open("/dev/null").ok())
        .collect()
}
