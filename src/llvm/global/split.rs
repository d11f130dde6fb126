//! The properties of a global that splitting has to carry into partitions.

use inkwell::llvm_sys::LLVMUnnamedAddr;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::target::{LLVMABISizeOfType, LLVMGetModuleDataLayout};

use super::{Global, Initializer, Kind, Linkage};
use crate::llvm::glue::collect;
use crate::llvm::{Module, ffi};

/// Whether a global's address is significant: everywhere, outside its module only, or nowhere.
#[derive(Clone, Copy)]
pub struct AddressSignificance(LLVMUnnamedAddr);

impl<'m> Global<'m> {
    /// Whether the linker or the loader may choose another definition.
    pub fn is_interposable(self) -> bool {
        on_global!(ffi::ingot_global_is_interposable, self)
    }

    /// The size of its value type, unless that is a function or is opaque.
    pub fn get_value_size(self) -> Option<u64> {
        // SAFETY: a global of a module, whose type is measured only if it has a size.
        unsafe {
            let value_type = LLVMGlobalGetValueType(self.raw);
            let layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(self.raw));
            (LLVMTypeIsSized(value_type) != 0).then(|| LLVMABISizeOfType(layout, value_type))
        }
    }

    pub fn is_dso_local(self) -> bool {
        on_global!(ffi::ingot_global_is_dso_local, self)
    }

    /// Whether it has any use other than as a callee.
    pub fn has_address_taken(self) -> bool {
        on_global!(
            ffi::ingot_function_has_address_taken,
            self.expect(Kind::Function)
        )
    }

    pub fn only_reads_memory(self) -> bool {
        on_global!(
            ffi::ingot_function_only_reads_memory,
            self.expect(Kind::Function)
        )
    }

    pub fn has_garbage_collector(self) -> bool {
        !on_global!(LLVMGetGC, self.expect(Kind::Function)).is_null()
    }

    /// Whether its name and its type are those of a library function.
    pub fn has_library_prototype(self) -> bool {
        on_global!(
            ffi::ingot_function_has_library_prototype,
            self.expect(Kind::Function)
        )
    }

    /// Makes calls to a declaration look like calls to a definition. Only code generation may follow.
    pub fn call_through_alias(self) {
        on_global!(
            ffi::ingot_function_call_through_alias,
            self.expect(Kind::Function)
        );
    }

    pub fn get_address_significance(self) -> AddressSignificance {
        AddressSignificance(on_global!(LLVMGetUnnamedAddress, self))
    }

    pub fn set_address_significance(self, significance: AddressSignificance) {
        on_global!(LLVMSetUnnamedAddress, self, significance.0);
    }

    /// Its initialiser, if that is a number, a string or an array of numbers. No pass frees those.
    pub fn get_plain_initializer(self) -> Option<Initializer<'m>> {
        let raw = on_global!(
            ffi::ingot_variable_get_plain_initializer,
            self.expect(Kind::Variable)
        );
        (!raw.is_null()).then_some(Initializer(raw, self.module))
    }

    /// Makes a large definition quick to write as a part. `Module::from_part` undoes it.
    pub fn pack_arrays(self) {
        assert!(!self.is_declaration(), "a declaration has no arrays");
        on_global!(ffi::ingot_variable_pack_arrays, self.expect(Kind::Variable));
    }

    /// Gives a declaration the plain `initializer` that it had, as `available_externally`.
    pub fn set_borrowed_initializer(self, initializer: Initializer<'m>) {
        on_global!(
            LLVMSetInitializer,
            self.expect(Kind::Variable),
            initializer.0
        );
        self.set_linkage(Linkage::AvailableExternally);
    }
}

impl Module {
    /// The symbols that the target's own parser finds in the module's asm, with macros expanded.
    pub fn parse_asm_symbols(&self) -> Vec<Vec<u8>> {
        // SAFETY: a live module, and the sink takes bytes.
        let names: Vec<u8> =
            collect(|bytes| unsafe { ffi::ingot_module_parse_asm_symbols(self.raw, bytes) });
        let names = names
            .split(|&byte| byte == 0)
            .filter(|name| !name.is_empty());
        names.map(<[u8]>::to_vec).collect()
    }

    /// The caller, the callee and the weight of each edge in the `CG Profile` flag.
    pub fn get_call_graph_profile(&self) -> Vec<(Global<'_>, Global<'_>, u64)> {
        // SAFETY: a live module, and the sink takes edges.
        let edges: Vec<ffi::IngotCallEdge> =
            collect(|edges| unsafe { ffi::ingot_module_get_call_graph_profile(self.raw, edges) });
        let wrap = |edge: &ffi::IngotCallEdge| {
            Some((
                Global::wrap(edge.caller)?,
                Global::wrap(edge.callee)?,
                edge.weight,
            ))
        };
        edges.iter().filter_map(wrap).collect()
    }
}
