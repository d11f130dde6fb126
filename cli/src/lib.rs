//! What the `ingot` command and the linker wrapper share.

pub mod command_line;
pub mod installation;
pub mod linker;
pub mod target;
