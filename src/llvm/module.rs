//! An LLVM module.

use std::ffi::{CStr, CString};
use std::mem::ManuallyDrop;
use std::rc::Rc;
use std::sync::Arc;

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::{LLVMModuleRef, LLVMValueRef};

use super::global::lend_globals;
use super::glue::{check, collect, create, lend, lend_guids, view};
use super::{BitcodeFile, Context, Global, Result, ffi};

/// The two arrays that keep globals alive.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UsedList {
    /// `llvm.used`, which the linker must respect too.
    Linker,
    /// `llvm.compiler.used`.
    Compiler,
}

impl UsedList {
    pub fn name(self) -> &'static [u8] {
        match self {
            Self::Linker => b"llvm.used",
            Self::Compiler => b"llvm.compiler.used",
        }
    }
}

/// A module, which keeps its context alive.
pub struct Module {
    pub(super) raw: LLVMModuleRef,
    pub(super) context: Rc<Context>,
    /// What a lazily loaded module goes on reading from.
    pub(super) source: Option<Arc<BitcodeFile>>,
}

impl Module {
    pub fn new(name: &CStr, context: &Rc<Context>) -> Self {
        // SAFETY: the module keeps the context alive.
        let raw = unsafe { LLVMModuleCreateWithNameInContext(name.as_ptr(), context.raw()) };
        Self {
            raw,
            context: context.clone(),
            source: None,
        }
    }

    /// Reads a part that a [`super::Shelf`] wrote.
    pub fn from_part(bitcode: &[u8], identifier: &[u8], context: &Rc<Context>) -> Result<Self> {
        // SAFETY: the bitcode is read to its end during the call.
        let raw = create(|out| unsafe {
            ffi::ingot_load_own_bitcode(lend(bitcode), lend(identifier), context.raw(), out)
        })?;
        // SAFETY: a shelf wrote the module, so each alias and ifunc has its stand-in.
        unsafe { ffi::ingot_part_restore_indirects(raw) };
        // SAFETY: a live module.
        unsafe { ffi::ingot_module_unpack_arrays(raw) };
        Ok(Self {
            raw,
            context: context.clone(),
            source: None,
        })
    }

    /// Gives the module away to a bridge call, which must be done with it while the result lives.
    pub(super) fn release(mut self) -> (LLVMModuleRef, Option<Arc<BitcodeFile>>) {
        (std::mem::take(&mut self.raw), self.source.take())
    }

    pub fn context(&self) -> &Rc<Context> {
        &self.context
    }

    pub fn with_inkwell<T>(&self, inspect: impl FnOnce(&inkwell::module::Module<'_>) -> T) -> T {
        // SAFETY: the wrapper is only lent out and never dropped, so we stay the one owner.
        inspect(&ManuallyDrop::new(unsafe {
            inkwell::module::Module::new(self.raw)
        }))
    }

    pub fn triple(&self) -> Vec<u8> {
        // SAFETY: a terminated string of the module, copied at once.
        unsafe { CStr::from_ptr(LLVMGetTarget(self.raw)) }
            .to_bytes()
            .to_vec()
    }

    pub fn set_triple(&self, triple: &[u8]) -> Result<()> {
        let triple = CString::new(triple).map_err(|error| error.to_string())?;
        // SAFETY: LLVM copies the string.
        unsafe { LLVMSetTarget(self.raw, triple.as_ptr()) };
        Ok(())
    }

    pub fn load_metadata(&self) -> Result<()> {
        // SAFETY: `self.source` still holds the bitcode.
        check(unsafe { ffi::ingot_module_load_metadata(self.raw) })
    }

    pub fn load_bodies(&self) -> Result<()> {
        // SAFETY: `self.source` still holds the bitcode.
        check(unsafe { ffi::ingot_module_load_bodies(self.raw) })
    }

    pub fn verify(&self) -> Result<()> {
        // SAFETY: a live module.
        check(unsafe { ffi::ingot_module_verify(self.raw) })
    }

    /// The module as bitcode, with no wrapper and no symbol table. Its bodies must be loaded.
    pub fn to_bare_bitcode(&self) -> Vec<u8> {
        // SAFETY: a live module, and the sink takes bytes.
        collect(|bytes| unsafe { ffi::ingot_module_write_bare(self.raw, bytes) })
    }

    /// Puts the module's own bitcode in `.llvmbc`, and any command in `.llvmcmd`.
    pub fn embed_bitcode(&self, command: Option<&[u8]>) {
        let text = lend(command.unwrap_or_default());
        // SAFETY: LLVM copies the command.
        unsafe { ffi::ingot_module_embed_bitcode(self.raw, command.is_some(), text) }
    }

    pub fn is_empty(&self) -> bool {
        // SAFETY: a live module.
        unsafe { ffi::ingot_module_is_empty(self.raw) }
    }

    pub fn is_pie(&self) -> bool {
        // SAFETY: a live module.
        unsafe { ffi::ingot_module_is_pie(self.raw) }
    }

    /// Functions, then variables, aliases and ifuncs, each in the module's order.
    pub fn globals(&self) -> Vec<Global<'_>> {
        // SAFETY: the sink takes values, which `Global` wraps transparently.
        collect(|values| unsafe { ffi::ingot_module_globals(self.raw, values) })
    }

    pub fn find(&self, name: &[u8]) -> Option<Global<'_>> {
        // SAFETY: the result is null or a global of this module.
        Global::wrap(unsafe { ffi::ingot_module_find(self.raw, lend(name)) })
    }

    pub fn used(&self, list: UsedList) -> Vec<Global<'_>> {
        // SAFETY: the sink takes values, which `Global` wraps transparently.
        collect(|values| unsafe {
            ffi::ingot_module_used(self.raw, list == UsedList::Compiler, values)
        })
    }

    /// Keeps the optimiser from dropping these globals.
    pub fn add_compiler_used(&self, globals: &[Global]) {
        // SAFETY: a live module and live globals.
        unsafe { ffi::ingot_module_add_compiler_used(self.raw, lend_globals(globals)) }
    }

    /// In every initialiser, replaces each of `from` by its counterpart in `to`.
    pub fn remap_initializers(&self, from: &[Global], to: &[Global]) {
        assert_eq!(from.len(), to.len());
        // SAFETY: the lists are of one length, and hold globals of this module.
        unsafe {
            ffi::ingot_module_remap_initializers(self.raw, lend_globals(from), lend_globals(to))
        }
    }

    pub fn has_flag(&self, name: &str) -> bool {
        // SAFETY: a live module.
        !unsafe { LLVMGetModuleFlag(self.raw, name.as_ptr().cast(), name.len()) }.is_null()
    }

    /// The value of an integer module flag.
    pub fn flag(&self, name: &str) -> Option<u64> {
        // SAFETY: each handle is checked before it is used as the narrower kind.
        unsafe {
            let flag = LLVMGetModuleFlag(self.raw, name.as_ptr().cast(), name.len());
            if flag.is_null() {
                return None;
            }
            let node = LLVMMDNodeInContext2(self.context.raw(), [flag].as_mut_ptr(), 1);
            let node = LLVMMetadataAsValue(self.context.raw(), node);
            let value = LLVMIsAConstantInt(*operands(node).first()?);
            (!value.is_null()).then(|| LLVMConstIntGetZExtValue(value))
        }
    }

    /// The value of a string module flag.
    pub fn get_string_flag(&self, name: &str) -> Option<Vec<u8>> {
        // SAFETY: the flag is checked for null, and the string is copied at once.
        unsafe {
            let flag = LLVMGetModuleFlag(self.raw, name.as_ptr().cast(), name.len()).as_mut()?;
            let mut size = 0;
            let data =
                LLVMGetMDString(LLVMMetadataAsValue(self.context.raw(), flag), &raw mut size);
            (!data.is_null()).then(|| {
                view(ffi::IngotStr {
                    data,
                    size: size as usize,
                })
                .to_vec()
            })
        }
    }

    pub fn erase_flag(&self, name: &str) {
        // SAFETY: a live module.
        unsafe { ffi::ingot_module_erase_flag(self.raw, lend(name)) }
    }

    /// Drops the GUIDs that globals carry from their compiler. Those of locals depend on old names.
    pub fn erase_guids(&self) {
        // SAFETY: a live module.
        unsafe { ffi::ingot_module_erase_guids(self.raw) }
    }

    pub fn erase_type_names(&self) {
        // SAFETY: a live module.
        unsafe { ffi::ingot_module_erase_type_names(self.raw) }
    }

    pub fn named_metadata(&self) -> Vec<Vec<u8>> {
        let mut names = Vec::new();
        // SAFETY: walks the module's list to its null end, copying each name.
        unsafe {
            let mut node = LLVMGetFirstNamedMetadata(self.raw);
            while !node.is_null() {
                let mut size = 0;
                let data = LLVMGetNamedMetadataName(node, &raw mut size);
                names.push(view(ffi::IngotStr { data, size }).to_vec());
                node = LLVMGetNextNamedMetadata(node);
            }
        }
        names
    }

    /// Adds it with no operands, unless it is there.
    pub fn add_named_metadata(&self, name: &CStr) {
        // SAFETY: LLVM copies the name.
        unsafe { LLVMGetOrInsertNamedMetadata(self.raw, name.as_ptr(), name.count_bytes()) };
    }

    pub fn erase_named_metadata(&self, name: &CStr) {
        // SAFETY: a live module.
        unsafe { ffi::ingot_module_erase_named_metadata(self.raw, lend(name.to_bytes())) }
    }

    /// The strings in each operand of some named metadata.
    pub fn string_lists(&self, name: &CStr) -> Vec<Vec<Vec<u8>>> {
        // SAFETY: the buffer has the length that LLVM asks for, and strings are copied at once.
        unsafe {
            let count = LLVMGetNamedMetadataNumOperands(self.raw, name.as_ptr());
            let mut nodes = vec![std::ptr::null_mut(); count as usize];
            LLVMGetNamedMetadataOperands(self.raw, name.as_ptr(), nodes.as_mut_ptr());
            let string = |value: LLVMValueRef| {
                let mut size = 0;
                let data = LLVMGetMDString(value.as_mut()?, &raw mut size);
                (!data.is_null()).then(|| {
                    view(ffi::IngotStr {
                        data,
                        size: size as usize,
                    })
                    .to_vec()
                })
            };
            nodes
                .into_iter()
                .map(|node| operands(node).into_iter().filter_map(string).collect())
                .collect()
        }
    }

    pub fn add_string_list(&self, name: &CStr, strings: &[impl AsRef<[u8]>]) {
        let context = self.context.raw();
        // SAFETY: LLVM copies the strings, and all nodes are made in the module's context.
        unsafe {
            let strings = strings.iter().map(lend);
            let mut strings: Vec<_> = strings
                .map(|text| LLVMMDStringInContext2(context, text.data, text.size))
                .collect();
            let node = LLVMMDNodeInContext2(context, strings.as_mut_ptr(), strings.len());
            LLVMAddNamedMetadataOperand(
                self.raw,
                name.as_ptr(),
                LLVMMetadataAsValue(context, node),
            );
        }
    }

    /// Narrows the visibility of vtables that are not among the `exported` GUIDs.
    pub fn update_vcall_visibility(&self, whole_program: bool, exported: &[u64]) {
        // SAFETY: a live module.
        unsafe { ffi::ingot_update_vcall_visibility(self.raw, whole_program, lend_guids(exported)) }
    }

    pub fn update_public_type_tests(&self, whole_program: bool) {
        // SAFETY: a live module.
        unsafe { ffi::ingot_update_public_type_tests(self.raw, whole_program) }
    }
}

/// A module that a hook received, as a bitcode file.
pub fn bitcode_of(module: &inkwell::module::Module<'_>) -> Vec<u8> {
    bitcode_with(module, Extras::default())
}

/// What a bitcode file can hold besides its module.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extras {
    /// A fresh summary, for another link.
    pub summary: bool,
    /// The order of each value's uses, so that passes treat the file exactly as they do the module.
    pub use_lists: bool,
}

/// As [`bitcode_of`], with extras.
pub fn bitcode_with(module: &inkwell::module::Module<'_>, extras: Extras) -> Vec<u8> {
    // SAFETY: a live module, and the sink takes bytes.
    collect(|bytes| unsafe {
        ffi::ingot_module_write(module.as_mut_ptr(), extras.summary, extras.use_lists, bytes)
    })
}

/// # Safety
/// `node` must be a metadata node wrapped as a value.
unsafe fn operands(node: LLVMValueRef) -> Vec<LLVMValueRef> {
    // SAFETY: the buffer has the length that LLVM asks for.
    unsafe {
        let mut values = vec![std::ptr::null_mut(); LLVMGetMDNodeNumOperands(node) as usize];
        LLVMGetMDNodeOperands(node, values.as_mut_ptr());
        values
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: the handle is ours, or null after `release`, which LLVM accepts.
        unsafe { LLVMDisposeModule(self.raw) }
    }
}
