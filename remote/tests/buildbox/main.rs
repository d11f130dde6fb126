//! Real links through a real server: `cargo test -p ingot-remote --test buildbox`.

mod engine;
mod ingot;
mod lld;
mod project;
#[path = "../support/mod.rs"]
mod support;
