//! How hooks and file names tell a link's tasks, and the stages of each, apart.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::os::with_suffix;

/// The two kinds of link-time pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, borsh::BorshSerialize)]
pub enum Phase {
    /// Regular LTO, on the merged module or a partition of it.
    FullLtoPostLink,
    /// A ThinLTO backend.
    ThinLtoPostLink,
}

/// A point that a module passes on its way to an object.
///
/// Regular LTO has no `Promote` or `Import`. When a module is split before optimisation has
/// finished, each partition passes `Opt` and `PreCodegen` in its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Loaded, or merged.
    PreOpt,
    /// Locals that other modules import have become global.
    Promote,
    /// Globals that nothing else needs have become local.
    Internalize,
    /// Functions of other modules have been copied in.
    Import,
    /// Optimised.
    Opt,
    /// About to be compiled.
    PreCodegen,
}

impl Stage {
    /// All stages, in order.
    pub const ALL: [Self; 6] = [
        Self::PreOpt,
        Self::Promote,
        Self::Internalize,
        Self::Import,
        Self::Opt,
        Self::PreCodegen,
    ];

    /// Its name in `save-temps=` and in the files that this writes.
    pub fn name(self) -> &'static str {
        [
            "preopt",
            "promote",
            "internalize",
            "import",
            "opt",
            "precodegen",
        ][self as usize]
    }
}

/// One piece of work that can end in an object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Task {
    /// Regular LTO is task 0, or the first tasks if it was given a number of partitions. ThinLTO
    /// modules follow in link order, and then any further partitions of regular LTO.
    pub number: usize,
    /// Which partition of a ThinLTO module this is. Otherwise 0.
    pub part: usize,
    /// The kind of LTO.
    pub phase: Phase,
    /// The module's identifier, which is `ld-temp.o` in regular LTO.
    pub module: OsString,
}

impl Task {
    /// What tells a ThinLTO module's partitions apart in file names.
    pub(crate) fn part_suffix(part: usize) -> String {
        if part == 0 {
            String::new()
        } else {
            format!(".part{part}")
        }
    }
}

/// The file of a task, as LLVMgold names them: `stem` for task 0, then `stem1`, `stem2` and so on.
pub fn numbered_path(stem: &Path, task: usize) -> PathBuf {
    if task == 0 {
        stem.to_owned()
    } else {
        with_suffix(stem, task.to_string())
    }
}
