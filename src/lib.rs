//! A parallel, caching engine for LLVM link-time optimisation.
//!
//! Open each bitcode file as an [`Input`], decide a [`Resolution`] for each of its symbols, add
//! both to a [`Link`], and run it to get native [`Object`]s.
//!
//! ```no_run
//! use ingot_lto::{Config, Input, Link, Resolution};
//!
//! # fn main() -> ingot_lto::Result<()> {
//! let mut link = Link::new(Config::default());
//! let input = Input::open("main.o".as_ref())?;
//! let resolutions = input.symbols().iter().map(|symbol| Resolution {
//!     prevailing: !symbol.is_undefined(),
//!     visible_to_regular: symbol.name() == b"main",
//!     ..Resolution::default()
//! });
//! let resolutions = resolutions.collect();
//! link.add(input, resolutions)?;
//! for object in link.run(&mut |note: &ingot_lto::Diagnostic| eprintln!("{}", note.message))? {
//!     std::fs::write(format!("lto.{}.o", object.task), &object.code).unwrap();
//! }
//! # Ok(())
//! # }
//! ```
//!
//! A [`Config`] also holds [`config::Hooks`], which see each module at each stage and can add passes.

// What every stage uses.
mod asm;
mod bytes;
pub mod config;
mod diagnostic;
mod error;
mod llvm;
pub mod os;
mod stable_hash;
mod statics;
mod type_tests;

// What a running link shares.
pub mod cache;
mod distribute;
mod report;
mod schedule;
mod session;

// The stages, in the order of a link.
mod input;
mod resolve;

mod regular;
mod thin;

mod backend;
mod combine;
mod split;

mod stages;

// The ways in.
pub mod inspect;
mod link;
mod output;
pub mod standalone;

use std::path::PathBuf;

pub use bytes::Bytes;
pub use config::{Config, numbered_path};
pub use diagnostic::{Diagnostic, Severity, panic_message};
pub use error::{Error, Result};
pub use ingot_engines::LlvmVersion;
pub use inkwell;
pub use input::{Input, find_bitcode};
pub use link::Link;
pub use llvm::{Extras, Symbol, Visibility, bitcode_of, bitcode_with};
pub use output::Object;
pub use report::{Observer, Progress};
pub use resolve::Resolution;
pub use thin::Lookahead;

/// Ingot's version.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The properties of the LLVM version that this build is for.
pub const LLVM: &LlvmVersion = {
    let Ok(major) = u32::from_str_radix(env!("INGOT_LLVM_MAJOR"), 10) else {
        panic!("build.rs sets a number")
    };
    ingot_engines::find_version(major).expect("build.rs sets a supported version")
};

/// For an installed engine, the directory of `libingot.so` and of all engines.
pub fn get_plugin_directory() -> PathBuf {
    let engine = ingot_engines::get_library_path(get_plugin_directory as *const () as usize);
    let engine = engine.unwrap_or_default();
    engine.ancestors().nth(2).unwrap_or(&engine).to_owned()
}

/// The version of the LLVM in use, such as `22.1.8`.
pub fn llvm_version() -> String {
    let [major, minor, patch] = llvm::process::version();
    format!("{major}.{minor}.{patch}")
}

/// For a program that owns its process: turns crashes inside LLVM into errors that name the module,
/// cleans up after an interrupt, and tunes the heap for LLVM.
pub fn guard_process() {
    os::heap::tune();
    os::crash::guard();
    schedule::catch_fatal_errors();
}

#[cfg(test)]
mod tests {
    use proptest::test_runner::{Config, RngSeed};

    /// Property tests see the same cases on every run.
    pub fn seeded() -> Config {
        Config {
            rng_seed: RngSeed::Fixed(22),
            failure_persistence: None,
            ..Config::default()
        }
    }
}
