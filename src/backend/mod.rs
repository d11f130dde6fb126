//! The one backend: optimise a module, split it if that pays, and generate code.
//!
//! It serves the merged module, ThinLTO modules, and the partitions of both.

mod cuts;
mod emit;
mod inlined;
mod job;
mod optimize;
pub mod partition;
mod passes;
mod remarks;
mod settled;
pub mod stack_guard;
mod unit;

pub use emit::reads_files;
pub use job::{Job, Step};
pub use optimize::{Guidance, optimize};
pub use settled::Settled;
pub use unit::{MERGED, Unit};
