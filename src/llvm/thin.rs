//! Applying a finished thin link to one module.

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;
use std::sync::Arc;

use inkwell::llvm_sys::prelude::LLVMModuleRef;

use super::glue::{check, collect, lend, view};
use super::index::on_index;
use super::{BitcodeFile, Global, Index, Module, Result, ffi};

/// Each module, and each identifier, must be one of the index's own.
impl Index {
    pub fn set_profile_ratio(&self, module: &Module) {
        on_index!(ingot_thin_set_profile_ratio, self, module.raw);
    }

    pub fn rename(&self, module: &Module, clear_dso_local: bool) {
        on_index!(ingot_thin_rename, self, module.raw, clear_dso_local);
    }

    pub fn is_dead(&self, global: Global<'_>) -> bool {
        on_index!(ingot_thin_is_dead, self, global.raw)
    }

    pub fn finalize(&self, module: &Module) {
        on_index!(ingot_thin_finalize, self, module.raw);
    }

    pub fn internalize(&self, module: &Module) {
        on_index!(ingot_thin_internalize, self, module.raw);
    }

    /// `load` opens a source module, in the context of `module`.
    pub fn import(
        &self,
        module: &Module,
        clear_dso_local: bool,
        load: &dyn Fn(&[u8]) -> Result<Module>,
    ) -> Result<()> {
        struct Loader<'a> {
            load: &'a dyn Fn(&[u8]) -> Result<Module>,
            files: Vec<Arc<BitcodeFile>>,
            failure: Option<String>,
        }
        unsafe extern "C" fn forward(
            state: *mut c_void,
            identifier: ffi::IngotStr,
        ) -> LLVMModuleRef {
            // SAFETY: the state is the loader below, and the identifier is valid during the call.
            let (loader, identifier) = unsafe { (&mut *state.cast::<Loader>(), view(identifier)) };
            match catch_unwind(AssertUnwindSafe(|| (loader.load)(identifier))) {
                Ok(Ok(source)) => {
                    let (raw, file) = source.release();
                    loader.files.extend(file);
                    return raw;
                }
                Ok(Err(failure)) => loader.failure = Some(failure),
                Err(_) => {}
            }
            ptr::null_mut()
        }
        let mut loader = Loader {
            load,
            files: Vec::new(),
            failure: None,
        };
        let raw = ffi::IngotLoader {
            state: (&raw mut loader).cast(),
            load: Some(forward),
        };
        let outcome = check(on_index!(
            ingot_thin_import,
            self,
            module.raw,
            raw,
            clear_dso_local
        ));
        loader.failure.map_or(outcome, Err)
    }

    /// The modules that this one imports from, sorted.
    pub fn import_sources(&self, module: &[u8]) -> Vec<&[u8]> {
        self.strings(collect(|names| {
            on_index!(ingot_thin_import_sources, self, lend(module), names)
        }))
    }

    pub fn has_hash(&self, module: &[u8]) -> bool {
        on_index!(ingot_thin_has_hash, self, lend(module))
    }

    /// With [`Self::memory_facts`], a digest of all that the index contributes to the module's code.
    pub fn digest(&self, module: &[u8]) -> Vec<u8> {
        collect(|bytes| {
            on_index!(ingot_thin_digest, self, lend(module), bytes);
            on_index!(ingot_thin_function_flags, self, lend(module), bytes);
        })
    }

    /// What stack tagging and heap profiles know. A backend may look up any function's share.
    pub fn memory_facts(&self) -> Vec<u8> {
        collect(|bytes| on_index!(ingot_thin_memory_facts, self, bytes))
    }

    pub fn get_flags(&self) -> u64 {
        on_index!(ingot_index_get_flags, self)
    }

    /// The number of basic blocks in the modules that use a partial sample profile.
    pub fn get_block_count(&self) -> u64 {
        on_index!(ingot_index_get_block_count, self)
    }

    /// The part of the index that the module's backend needs, as bitcode.
    pub fn shard(&self, module: &[u8]) -> Vec<u8> {
        collect(|bytes| on_index!(ingot_thin_write_shard, self, lend(module), bytes))
    }
}
