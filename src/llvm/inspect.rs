//! Questions about bitcode, targets and globals that go beyond a file's symbol table.

use inkwell::llvm_sys::comdat::{
    LLVMComdatSelectionKind, LLVMGetComdat, LLVMGetComdatSelectionKind,
};
use inkwell::llvm_sys::core::*;

use super::glue::{check, collect, lend, sink, view};
use super::{BitcodeFile, Global, Kind, Result, ffi};

/// Registers every target with its disassembler, for callers of LLVM's `LLVMCreateDisasm`.
pub fn initialize_disassemblers() {
    super::process::initialize_all_targets();
    // SAFETY: fills in a field of each registered target.
    unsafe { ffi::ingot_initialize_disassemblers() }
}

/// The bitcode that a file is, or that a native object of any format carries.
pub fn bitcode_within(file: &[u8]) -> Option<&[u8]> {
    // SAFETY: the result points into `file`, or is empty.
    let bitcode = unsafe { view(ffi::ingot_bitcode_within(lend(file))) };
    (!bitcode.is_empty()).then_some(bitcode)
}

/// The target that bitcode is for, if that much of it can be read.
pub fn triple_of(bitcode: &[u8]) -> Option<Vec<u8>> {
    let mut triple = Vec::new();
    // SAFETY: the sink takes bytes.
    check(unsafe { ffi::ingot_bitcode_triple(lend(bitcode), sink(&mut triple)) }).ok()?;
    Some(triple)
}

/// Whether this is bitcode that defines an Objective-C category.
pub fn has_objc_category(bitcode: &[u8]) -> bool {
    let mut found = false;
    // SAFETY: a valid out-pointer.
    check(unsafe { ffi::ingot_bitcode_has_objc_category(lend(bitcode), &raw mut found) }).is_ok()
        && found
}

/// The CPU type and subtype in the header of a Mach-O file for this triple.
pub fn macho_cpu(triple: &[u8]) -> Result<(u32, u32)> {
    let (mut kind, mut subtype) = (0, 0);
    // SAFETY: two valid out-pointers.
    check(unsafe { ffi::ingot_triple_macho_cpu(lend(triple), &raw mut kind, &raw mut subtype) })?;
    Ok((kind, subtype))
}

/// The oldest CPU that Darwin runs on, for a Darwin triple. Otherwise nothing.
pub fn default_cpu(triple: &[u8]) -> String {
    // SAFETY: the result is a literal.
    String::from_utf8_lossy(unsafe { view(ffi::ingot_triple_default_cpu(lend(triple))) }).into()
}

/// The functions that code generation can call unprompted, on a target that is not known.
pub fn runtime_calls() -> Vec<&'static [u8]> {
    // SAFETY: the sink takes strings, which are in a constant table.
    unsafe {
        let names = collect(|names| ffi::ingot_runtime_calls(names));
        names.into_iter().map(|name| view(name)).collect()
    }
}

impl BitcodeFile {
    /// The directives for a COFF linker, each after a space. Other formats have none.
    pub fn coff_options(&self) -> &[u8] {
        // SAFETY: the string belongs to the file.
        unsafe { view(ffi::ingot_file_coff_options(self.raw)) }
    }
}

impl Global<'_> {
    /// The alignment that a function or variable states, or 0.
    pub fn stated_alignment(self) -> u32 {
        if !self.is_object() {
            return 0;
        }
        // SAFETY: both kinds have an alignment.
        unsafe { LLVMGetAlignment(self.raw) }
    }

    /// Whether it is in a comdat of which the linker keeps the largest copy.
    pub fn is_in_largest_comdat(self) -> bool {
        // SAFETY: both kinds may have a comdat, which is checked for null.
        self.is_object()
            && unsafe {
                LLVMGetComdat(self.raw).as_mut().is_some_and(|comdat| {
                    LLVMGetComdatSelectionKind(comdat)
                        == LLVMComdatSelectionKind::LLVMLargestComdatSelectionKind
                })
            }
    }

    /// The global that a variable's initialiser points into, or that one of its fields does.
    pub fn pointee(self, field: Option<u32>) -> Option<Self> {
        (self.kind() == Kind::Variable).then_some(())?;
        // SAFETY: each handle is checked before it is used, and as the narrower kind.
        unsafe {
            let mut pointer = LLVMGetInitializer(self.raw).as_mut()?;
            if let Some(field) = field {
                pointer = LLVMGetAggregateElement(pointer, field).as_mut()?;
            }
            if !LLVMIsAConstantExpr(pointer).is_null() {
                pointer = LLVMGetOperand(pointer, 0).as_mut()?;
            }
            Self::wrap(LLVMIsAGlobalValue(pointer))
        }
    }
}
