//! The engines beside a `libingot.so`.

use std::path::{Path, PathBuf};

use crate::{LLVM_VERSIONS, LlvmVersion};

/// The engine's own file, in its directory.
pub const ENGINE_FILE: &str = "libingot_engine.so";
/// The libLLVM that the engine runs on, or a link to it. An engine that contains LLVM has none.
pub const LIBRARY_FILE: &str = "libLLVM.so";

/// The location of the engine for one version of LLVM.
#[derive(Clone, Debug)]
pub struct Engine {
    /// The version that it is built for.
    pub version: &'static LlvmVersion,
    /// The directory of [`ENGINE_FILE`] and [`LIBRARY_FILE`].
    pub directory: PathBuf,
}

impl Engine {
    /// The engine of each supported version under `plugin_directory`, installed or not, oldest first.
    pub fn list_all(plugin_directory: &Path) -> impl Iterator<Item = Self> {
        LLVM_VERSIONS.iter().map(|version| Self {
            version,
            directory: plugin_directory.join(format!("llvm-{}", version.major)),
        })
    }

    /// The path of [`ENGINE_FILE`].
    pub fn get_engine_path(&self) -> PathBuf {
        self.directory.join(ENGINE_FILE)
    }

    /// The path of [`LIBRARY_FILE`].
    pub fn get_library_path(&self) -> PathBuf {
        self.directory.join(LIBRARY_FILE)
    }

    /// Whether it links to a libLLVM that this machine lacks, as an unpacked tarball may.
    pub fn lacks_library(&self) -> bool {
        let library = self.get_library_path();
        library.is_symlink() && !library.exists()
    }
}

/// The engines under `plugin_directory` that have all their files, oldest first.
pub fn find_installed(plugin_directory: &Path) -> Vec<Engine> {
    Engine::list_all(plugin_directory)
        .filter(|engine| engine.get_engine_path().is_file() && !engine.lacks_library())
        .collect()
}
