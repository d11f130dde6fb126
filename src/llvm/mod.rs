//! Safe wrappers around LLVM: its C API through inkwell, and the C++ bridge for the rest.
//!
//! Only this module touches raw LLVM handles. It decides nothing.
//!
//! Two invariants stand behind the `SAFETY` comments here. A wrapper that owns a handle keeps
//! whatever the handle points into alive. And a [`Global`] is not used after it has been erased,
//! or after a pass or a move has run over its module; the wrappers are private to the crate so
//! that this can be checked by reading it.
#![allow(unsafe_code)]

mod asm;
mod context;
mod debug;
mod extension;
mod file;
mod fingerprint;
mod global;
mod glue;
mod index;
pub(crate) mod inspect;
mod machine;
mod module;
mod mover;
mod pipeline;
pub(crate) mod process;
mod shelf;
mod thin;
pub(crate) mod trace;

// Only the C++ side constructs some variants.
#[allow(non_camel_case_types, dead_code, clippy::enum_variant_names)]
mod ffi {
    use inkwell::llvm_sys::error::LLVMErrorRef;
    use inkwell::llvm_sys::prelude::*;

    include!(concat!(env!("OUT_DIR"), "/bridge.rs"));
}

pub(crate) use asm::AsmFragment;
pub use context::Remarks;
pub(crate) use context::{Context, RemarkFile, link_bitstream_remarks};
pub(crate) use debug::{DebugClass, DebugNode};
pub(crate) use extension::PassPlugin;
pub use extension::{ExtensionPoint, PassList};
pub(crate) use file::{BitcodeFile, Load, ModuleInfo, metadata_strings};
pub use file::{Symbol, Visibility, is_library_function, is_runtime_call, is_runtime_call_for};
pub(crate) use fingerprint::{CalleeFacts, Fingerprint};
pub(crate) use global::{AddressSignificance, Global, Initializer, Kind, Linkage, guid};
pub(crate) use index::{Index, IndexFlag, Prevailing};
pub use machine::Relocation;
pub(crate) use machine::{Machine, MachineOptions};
pub use module::{Extras, bitcode_of, bitcode_with};
pub(crate) use module::{Module, UsedList};
pub(crate) use mover::Mover;
pub(crate) use pipeline::{Pipeline, PipelineOptions, ProfileUse};
pub(crate) use shelf::{Part, Role, Shelf, UnitShare};

/// A failure inside LLVM, in LLVM's words. The caller adds the file and the remedy.
pub(crate) type Result<T> = std::result::Result<T, String>;
