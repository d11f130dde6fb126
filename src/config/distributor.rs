//! The settings of a link whose backends run elsewhere.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// A program that runs a link's backend jobs, by LLVM's DTLTO protocol.
///
/// ThinLTO modules become its jobs, and so do partitions if the compiler is `ingot`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Distributor {
    /// The program. Its last argument is the JSON file that lists the jobs.
    pub program: PathBuf,
    /// Its other arguments.
    pub arguments: Vec<OsString>,
    /// The program that each job runs. By default, the `ingot` that is installed with this library.
    pub compiler: Option<PathBuf>,
    /// Identifies the build of clang on the workers. Without it, a link whose jobs run clang is not
    /// cached.
    pub compiler_id: Option<OsString>,
    /// Arguments that directly follow the compiler.
    pub leading_arguments: Vec<OsString>,
    /// Arguments that follow the link's own settings.
    pub compiler_arguments: Vec<OsString>,
    /// The linker's output. The jobs' files are in a folder beside it.
    pub output: PathBuf,
    /// Keeps that folder. Hooks on modules are then allowed, but do not see what jobs do.
    pub keep_files: bool,
}

impl Distributor {
    /// Whether jobs run Ingot, perhaps through a launcher. Any other compiler is taken to be clang.
    pub(crate) fn runs_ingot(&self) -> bool {
        let is_ingot = |word: &Path| word.file_name() == Some(OsStr::new("ingot"));
        self.compiler.as_deref().is_none_or(is_ingot)
            || self.leading_arguments.iter().map(Path::new).any(is_ingot)
    }
}
