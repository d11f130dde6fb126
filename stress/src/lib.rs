//! The checks that the random programs, the end-to-end cases and the benchmark share.

pub mod differential;
pub mod process;
