//! The part of the build that Cargo cannot express: the same sources, once for each version of LLVM.

mod llvm;
mod plugin;

pub use llvm::{find_headers, find_library};
pub use plugin::build_plugin;
