//! Bitcode files and their symbol tables.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use inkwell::llvm_sys::LLVMVisibility;

use super::glue::{check, collect, create, lend, sink, view};
use super::{Context, Module, Result, ffi};
use crate::bytes::Bytes;

pub type ModuleInfo = ffi::IngotModuleInfo;

/// How much of a module is read at once.
#[derive(Clone, Copy)]
pub enum Load {
    Whole,
    /// Bodies and metadata are read when they are first needed.
    Lazily,
    /// Lazily, as a source that ThinLTO imports from.
    ForImport,
}

/// Where the metadata strings are in bare bitcode, such as a [`super::Shelf`] writes.
pub fn metadata_strings(part: &[u8]) -> Range<usize> {
    // SAFETY: the result points into `part`, or is empty.
    let strings = unsafe { view(ffi::ingot_bitcode_metadata_strings(lend(part))) };
    let start = strings
        .first()
        .and_then(|first| part.element_offset(first))
        .unwrap_or(0);
    start..start + strings.len()
}

/// Whether code generation for some target can call this function unprompted.
pub fn is_runtime_call(name: &[u8]) -> bool {
    // SAFETY: a look-up in a constant table.
    unsafe { ffi::ingot_is_runtime_call(lend(name)) }
}

/// Whether code generation for this target can. That rules out most of the C library.
pub fn is_runtime_call_for(triple: &[u8], name: &[u8]) -> bool {
    // SAFETY: a look-up in a table that is made for the call, which is why the cheap test is first.
    is_runtime_call(name) && unsafe { ffi::ingot_is_runtime_call_for(lend(triple), lend(name)) }
}

/// Whether the optimiser knows what a function of this name does, and so may make up calls to it.
pub fn is_library_function(name: &[u8]) -> bool {
    // SAFETY: a look-up in a constant table.
    unsafe { ffi::ingot_is_library_function(lend(name)) }
}

/// A file of one or more bitcode modules.
pub struct BitcodeFile {
    pub(super) raw: *mut ffi::IngotFile,
    bytes: Bytes,
}

// SAFETY: the file is never changed after it is opened; loading works on a copy of its cursor.
unsafe impl Send for BitcodeFile {}
// SAFETY: as above.
unsafe impl Sync for BitcodeFile {}

impl BitcodeFile {
    pub fn open(bytes: Bytes, name: &[u8]) -> Result<Arc<Self>> {
        super::process::initialize_for(&super::inspect::triple_of(&bytes).unwrap_or_default());
        // SAFETY: `Bytes` does not move its contents, and the result keeps it.
        let raw = create(|out| unsafe { ffi::ingot_file_open(lend(&*bytes), lend(name), out) })?;
        Ok(Arc::new(Self { raw, bytes }))
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn triple(&self) -> &[u8] {
        // SAFETY: the string belongs to the file.
        unsafe { view(ffi::ingot_file_triple(self.raw)) }
    }

    pub fn source_name(&self) -> &[u8] {
        // SAFETY: the string belongs to the file.
        unsafe { view(ffi::ingot_file_source_name(self.raw)) }
    }

    pub fn dependent_libraries(&self) -> Vec<&[u8]> {
        // SAFETY: the sink takes strings, which belong to the file.
        unsafe {
            let names = collect(|names| ffi::ingot_file_dependent_libraries(self.raw, names));
            names.into_iter().map(|name| view(name)).collect()
        }
    }

    pub fn modules(&self) -> Result<Vec<ModuleInfo>> {
        let mut modules = Vec::new();
        // SAFETY: the sink takes module infos.
        check(unsafe { ffi::ingot_file_modules(self.raw, sink(&mut modules)) })?;
        Ok(modules)
    }

    /// All symbols of one of [`Self::modules`], local ones too, in table order.
    pub fn symbols(self: &Arc<Self>, module: usize) -> Vec<Symbol> {
        // SAFETY: the sink takes symbols, and each keeps the file alive for its strings.
        let symbols =
            collect(|symbols| unsafe { ffi::ingot_file_symbols(self.raw, module, symbols) });
        symbols
            .into_iter()
            .map(|raw| Symbol {
                raw,
                _file: self.clone(),
            })
            .collect()
    }

    pub fn load(
        self: &Arc<Self>,
        module: usize,
        identifier: &[u8],
        context: &Rc<Context>,
        how: Load,
    ) -> Result<Module> {
        let how = match how {
            Load::Whole => ffi::IngotLoad::IngotLoadWhole,
            Load::Lazily => ffi::IngotLoad::IngotLoadLazily,
            Load::ForImport => ffi::IngotLoad::IngotLoadForImport,
        };
        // SAFETY: the module keeps the file and the context alive.
        let raw = create(|out| unsafe {
            ffi::ingot_file_load(self.raw, module, lend(identifier), context.raw(), how, out)
        })?;
        Ok(Module {
            raw,
            context: context.clone(),
            source: Some(self.clone()),
        })
    }
}

impl Drop for BitcodeFile {
    fn drop(&mut self) {
        // SAFETY: the handle is ours, and nothing that points into it is left.
        unsafe { ffi::ingot_file_free(self.raw) }
    }
}

/// Who may refer to a symbol from outside its executable or shared library.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    /// Anyone, and another definition may take its place.
    Default,
    /// Nobody.
    Hidden,
    /// Anyone, but no other definition may take its place.
    Protected,
}

/// An entry in the symbol table of a bitcode file.
#[derive(Clone)]
pub struct Symbol {
    raw: ffi::IngotSymbol,
    _file: Arc<BitcodeFile>,
}

// SAFETY: its pointers lead to immutable strings of the file that it keeps alive.
unsafe impl Send for Symbol {}
// SAFETY: as above.
unsafe impl Sync for Symbol {}

impl Symbol {
    fn text(&self, text: ffi::IngotStr) -> &[u8] {
        // SAFETY: the strings belong to `self._file`.
        unsafe { view(text) }
    }

    /// The name that the linker sees.
    pub fn name(&self) -> &[u8] {
        self.text(self.raw.name)
    }

    /// The name in the IR. It is empty for a symbol of module-level asm.
    pub fn ir_name(&self) -> &[u8] {
        self.text(self.raw.ir_name)
    }

    /// The section that the source put it in, or nothing.
    pub fn section(&self) -> &[u8] {
        self.text(self.raw.section)
    }

    /// The comdat group by which the linker may discard it.
    pub fn comdat(&self) -> Option<&[u8]> {
        self.raw
            .comdat_deduplicates
            .then(|| self.text(self.raw.comdat))
    }

    /// The size and alignment of a common symbol.
    pub fn common(&self) -> Option<(u64, u32)> {
        self.raw
            .common
            .then_some((self.raw.common_size, self.raw.common_align))
    }

    /// Its ELF visibility.
    pub fn visibility(&self) -> Visibility {
        const HIDDEN: u8 = LLVMVisibility::LLVMHiddenVisibility as u8;
        const PROTECTED: u8 = LLVMVisibility::LLVMProtectedVisibility as u8;
        match self.raw.visibility {
            HIDDEN => Visibility::Hidden,
            PROTECTED => Visibility::Protected,
            _ => Visibility::Default,
        }
    }

    /// Whether this is a reference, not a definition.
    pub fn is_undefined(&self) -> bool {
        self.raw.undefined
    }

    /// Whether another definition may replace it, or a reference may stay unresolved.
    pub fn is_weak(&self) -> bool {
        self.raw.weak
    }

    /// Whether it must be kept even if the IR never refers to it.
    pub fn is_used(&self) -> bool {
        self.raw.used
    }

    /// Whether it is a thread-local variable.
    pub fn is_thread_local(&self) -> bool {
        self.raw.thread_local_
    }

    /// Whether it is code.
    pub fn is_executable(&self) -> bool {
        self.raw.executable
    }

    /// Whether every user has a copy of its own, so that it need not be exported.
    pub fn is_omittable(&self) -> bool {
        self.raw.omittable
    }

    /// Whether only its contents matter, not its address.
    pub fn has_unnamed_addr(&self) -> bool {
        self.raw.unnamed_addr
    }

    pub(crate) fn is_global(&self) -> bool {
        self.raw.global
    }

    pub(crate) fn is_format_specific(&self) -> bool {
        self.raw.format_specific
    }
}
