//! Splitting a module into partitions that compile apart and link to the same program.
//!
//! `policy` says whether and when. `graph` lists who refers to whom, `ties` finds what must
//! stay together, and `ranges` cuts the rest. `extract` then writes each partition as bitcode, with
//! the globals that `roles` chooses, the names that `sharing` gives them and the `facts` that hold
//! for them. `receive` readies it on the other side.
//!
//! The plan depends on the module and the options alone, so the output never varies with the number
//! of threads. It also changes little after an edit, so that most partitions stay in the cache.

mod binding;
mod callees;
mod classes;
mod debug;
mod extract;
mod facts;
mod graph;
mod names;
mod plan;
mod policy;
mod ranges;
mod receive;
mod roles;
mod sharing;
mod ties;

pub use callees::hides_callee_effects;
pub use extract::extract;
pub use plan::Plan;
pub use policy::{
    Limits, Request, has_diagnosed_code, has_stock_tail, needs_one_thread, tail_is_local,
};
pub use receive::{Received, TailEdits, receive};
pub use sharing::Sharing;

/// When in the pipeline a module is split.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    /// The partitions still have the function passes to run.
    BeforeTail,
    BeforeCodegen,
}

/// Named metadata that lists which of the following flags a partition has.
const HANDOVER: &std::ffi::CStr = c"ingot.partition";
const BEFORE_TAIL: &str = "before-tail";
const UNIQUE_SECTIONS: &str = "unique-sections";
/// Named metadata that lists the exported globals that code reaches by a hidden alias, each before
/// the name of that alias.
const BOUND: &std::ffi::CStr = c"ingot.bound";
