//! Files, signals and the other things that a link needs from the system.
#![allow(unsafe_code)]

pub mod crash;
mod files;
#[cfg_attr(feature = "static-llvm", path = "own_heap.rs")]
pub(crate) mod heap;
mod memory;
mod process;
pub(crate) mod scratch;
pub(crate) mod tokens;

pub(crate) use files::{create_parent, free_space, touch_file};
pub use files::{read_file, read_open_file, with_suffix, write_file};
pub(crate) use memory::{read_available_memory, read_resident_memory};
pub use process::exit;
pub(crate) use process::{
    build_id, expose_library_at, find_mapped_file, peak_memory, read_thread_cpu_time,
};
pub use tokens::release_for_good as return_jobserver_tokens;
