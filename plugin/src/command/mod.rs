//! The subcommands of `ingot` that need an engine. `cli/src/bin/ingot/engine.rs` calls them.

mod backend;
mod cache;
mod exports;
mod front;
mod run;
