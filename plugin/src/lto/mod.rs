//! LLVM's libLTO API, as `c-headers/ingot-lto.h` declares it.
//!
//! A client such as Apple's linker reads each file's symbols through a *module*, and then gives the
//! files to a *generator*: the regular one makes one object of them all, the thin one an object of
//! each. Unlike a plugin's host, it never says which definitions won. It only names the symbols to
//! preserve, so `resolve` works out the rest for the engine.

mod abi;
mod cache;
mod exports;
mod module;
mod options;
mod pause;
mod regular;
mod resolve;
mod symbols;
mod target;
mod thin;

use crate::boundary::{attempt, c_string};
