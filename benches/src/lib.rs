//! Ingot's benchmark. The library is its [corpus] of real programs, which tests may link too; the
//! `ingot-bench` command measures them and holds the figures against the project's targets.
//!
//! # Method
//!
//! - **What is timed** is the linker's process alone. `clang -###` gives gold's command line, and
//!   only the plugin's path differs between contenders. The peer, the Rust toolchain's `rust-lld`,
//!   gets the same line without a plugin and with `--lto-partitions=2 --disable-verify`.
//! - **Baselines.** Bitcode from clang 22 is compared with LLVMgold 22. That from clang 23 and rustc
//!   is compared with the peer, which runs on the same libLLVM as the LLVM 23 engine. The peer gets
//!   no bitcode from clang 22, since its ThinLTO keeps dead code in that.
//! - **Runs.** Contenders take turns, `--runs` times (the ten-line program ten times as often). Wall
//!   and CPU time are those of the fastest run, peak memory is the largest of any run; all come from
//!   `wait4`. A speed-up is the other linker's wall time over Ingot's. Every other ratio is Ingot's
//!   figure over the baseline's. Means are geometric, and leave out the ten-line program.
//! - **Serial share.** On `p` cores, a link with `s` serial seconds takes
//!   `wall = s + (cpu - s) / p`. The share is `s / cpu`, where `s = (p * wall - cpu) / (p - 1)`.
//!   Waiting and an unbalanced tail count as serial.
//! - **Code.** Text size is that of `.text`, debug info the sum of `.debug_*`. Cachegrind counts the
//!   instructions of the program's whole workload. Each program is run and its output checked, and
//!   each of Ingot's must name Ingot in `.comment`.
//! - **Relinks** start from a copy of the cache that the unedited program filled, with the edited
//!   objects under the old paths. LLVMgold has its own cache in ThinLTO. It has none for full LTO,
//!   so there its cold link is the baseline of every edit. A program's figure is the mean of three
//!   edits, and the edit to a header stands apart.
//! - **What is kept between runs** is never a time: objects, instruction counts by the program's
//!   hash, and LLVMgold's output where only its code is compared.

pub mod command;
pub mod corpus;
