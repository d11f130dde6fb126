//! An engine's shared library: the C interfaces that `libingot.so` and the `ingot` command forward to.

mod boundary;
mod command;
mod linker;
mod lto;
