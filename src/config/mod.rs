//! How a link is set up: plain settings, hooks, and the plugin options that spell them.

pub(crate) mod cache_policy;
mod code;
mod distributor;
mod hooks;
mod llvm_options;
mod options;
pub mod reference;
mod save_temps;
mod table;
mod task;

use std::num::NonZeroUsize;
use std::path::PathBuf;

pub use code::{CodeOptions, Embed};
pub use distributor::Distributor;
pub use hooks::{Extension, Flow, Hooks, IndexView};
pub(crate) use llvm_options::may_tune_passes;
pub use llvm_options::parse_llvm_options;
pub use options::{Options, OutputKind, Replacement};
pub use save_temps::SaveTemps;
pub use task::{Phase, Stage, Task, numbered_path};

pub use crate::llvm::{ExtensionPoint, PassList, Relocation, Remarks};

/// The most partitions that a module may be split into on request.
pub const MAX_PARTITIONS: usize = 4096;
/// The most tasks that may be asked to run at once.
pub const MAX_JOBS: usize = 4096;

/// Everything that the engine is told about a link, apart from its inputs.
#[derive(Clone, Default)]
pub struct Config {
    /// The settings that shape the objects.
    pub code: CodeOptions,
    /// Callbacks on modules and pipelines. A link that has any does not use the cache.
    pub hooks: Hooks,
    /// Fails the link unless this is the major version of the LLVM in use. `libingot.so` chooses
    /// its engine by it.
    pub llvm_version: Option<u32>,
    /// How many tasks may run at once. By default, as many as the machine or a jobserver allows.
    pub jobs: Option<NonZeroUsize>,
    /// Tasks wait while their estimated memory would pass this. By default, what is free.
    pub memory_limit: Option<u64>,
    /// Where to cache work.
    pub cache_dir: Option<PathBuf>,
    /// When to delete entries from the cache.
    pub cache_policy: cache_policy::Policy,
    /// Writes index shards for a build system, instead of compiling ThinLTO modules.
    pub index_only: Option<IndexOnly>,
    /// Has another program run the backends.
    pub distributor: Option<Distributor>,
    /// Optimisation remarks.
    pub remarks: Remarks,
    /// Where to write each symbol's resolution, as arguments for `ingot run`.
    pub resolution_file: Option<PathBuf>,
    /// Where to write LLVM's statistics.
    pub stats_file: Option<PathBuf>,
    /// Where to write a Chrome trace.
    pub time_trace: Option<PathBuf>,
    /// The shortest event in the trace, in microseconds. By default, 500.
    pub time_trace_granularity: Option<u32>,
    /// Reports where the time and memory went, as a note.
    pub summary: bool,
    /// Logs each pass to standard error.
    pub debug_pass_manager: bool,
    /// Verifies the IR before and after optimisation.
    pub verify: bool,
    /// Keeps the names of local values, for people who read the IR.
    pub keep_value_names: bool,
    /// Set when the process ends soon after the link. The last tasks then do not free their
    /// memory, and a failed link returns without waiting for its other tasks.
    pub exits_soon: bool,
}

/// The outputs of a link that stops after the thin link.
#[derive(Clone, Debug, Default)]
pub struct IndexOnly {
    /// Where to list the ThinLTO modules that are part of the link.
    pub list_file: Option<PathBuf>,
    /// Whether to write each module's `.imports` file.
    pub imports_files: bool,
    /// Rewrites the start of each output's path.
    pub prefix: Replacement,
    /// Writes no files for inputs that have no ThinLTO module.
    pub thin_modules_only: bool,
    /// Goes on to compile the modules after all.
    pub also_compile: bool,
}
