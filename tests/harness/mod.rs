//! The parts of the end-to-end harness.

pub mod case;
pub mod matrix;
pub mod stage;
