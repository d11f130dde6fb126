//! What only variables have.

use std::ffi::CStr;
use std::marker::PhantomData;
use std::ptr;

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMValueRef;

use super::{Global, Kind, Linkage};
use crate::llvm::glue::view;
use crate::llvm::{Module, ffi};

/// The initialiser that [`Global::hide_initializer`] hid.
pub struct Initializer<'m>(pub(super) LLVMValueRef, pub(super) PhantomData<&'m Module>);

impl<'m> Global<'m> {
    pub fn is_constant(self) -> bool {
        on_global!(LLVMIsGlobalConstant, self.expect(Kind::Variable)) != 0
    }

    /// Whether the program is sure to start with this module's initialiser in it.
    pub fn has_definitive_initializer(self) -> bool {
        on_global!(
            ffi::ingot_variable_has_definitive_initializer,
            self.expect(Kind::Variable)
        )
    }

    pub fn size(self) -> u64 {
        self.expect(Kind::Variable).get_value_size().unwrap_or(0)
    }

    /// The alignment that it states, or 0.
    pub fn alignment(self) -> u32 {
        on_global!(LLVMGetAlignment, self.expect(Kind::Variable))
    }

    /// Whether an attribute or `#pragma clang section` chooses its section.
    pub fn is_placed(self) -> bool {
        self.section().is_some()
            || on_global!(
                ffi::ingot_variable_has_implicit_section,
                self.expect(Kind::Variable)
            )
    }

    pub fn set_section(self, section: &CStr) {
        on_global!(
            LLVMSetSection,
            self.expect(Kind::Variable),
            section.as_ptr()
        );
    }

    pub fn set_alignment(self, bytes: u32) {
        on_global!(LLVMSetAlignment, self.expect(Kind::Variable), bytes);
    }

    /// Replaces it by a zeroed common array of `size` bytes, under the same name.
    pub fn resize_common(self, size: u64) -> Self {
        let (raw, name) = (self.expect(Kind::Variable).raw, self.name());
        // SAFETY: builds a variable in the same module and context.
        let resized = unsafe {
            let module = LLVMGetGlobalParent(raw);
            let array = LLVMArrayType2(LLVMInt8TypeInContext(LLVMGetModuleContext(module)), size);
            let resized = LLVMAddGlobal(module, array, c"".as_ptr());
            LLVMSetInitializer(resized, LLVMConstNull(array));
            LLVMSetVisibility(resized, LLVMGetVisibility(raw));
            LLVMSetThreadLocalMode(resized, LLVMGetThreadLocalMode(raw));
            Self {
                raw: resized,
                ..self
            }
        };
        resized.set_linkage(Linkage::Common);
        self.redirect_to(resized);
        self.erase();
        resized.set_name(&name);
        resized
    }

    /// Replaces some of LLVM's own lists, of one kind, by a nameless one with the elements of all.
    pub fn concatenate(lists: &[Self]) -> Option<Self> {
        let first = *lists.first()?;
        assert!(lists.iter().all(|list| list.kind() == Kind::Variable));
        // SAFETY: live variables, and at least one.
        let raw = unsafe { ffi::ingot_arrays_concatenate(super::lend_globals(lists)) };
        Some(Self { raw, ..first })
    }

    /// The contents of a string initialiser.
    pub fn string(self) -> Option<Vec<u8>> {
        let mut size = 0;
        let initializer = on_global!(LLVMGetInitializer, self.expect(Kind::Variable));
        // SAFETY: the kind is checked first, and the bytes are copied at once.
        unsafe {
            let array = LLVMIsAConstantDataArray(initializer).as_mut()?;
            let data = LLVMIsConstantString(array)
                .ne(&0)
                .then(|| LLVMGetAsString(array, &raw mut size))?;
            Some(view(ffi::IngotStr { data, size }).to_vec())
        }
    }

    /// The global in one field of each element, for an array of structures.
    pub fn field_of_each(self, field: u32) -> Vec<Self> {
        let array = on_global!(LLVMGetInitializer, self.expect(Kind::Variable));
        // SAFETY: LLVM returns null past the last element or field, and for other kinds of value.
        unsafe {
            let elements = (0..)
                .map_while(|position| LLVMGetAggregateElement(array.as_mut()?, position).as_mut());
            elements
                .filter_map(|element| {
                    Self::wrap(LLVMIsAGlobalValue(LLVMGetAggregateElement(element, field)))
                })
                .collect()
        }
    }

    /// Hides the starting value from the optimiser. A declaration becomes a definition.
    pub fn hide_initializer(self) -> Initializer<'m> {
        let raw = self.expect(Kind::Variable).raw;
        // SAFETY: the new initialiser has the variable's type.
        unsafe {
            let old = LLVMGetInitializer(raw);
            if old.is_null() || LLVMIsNull(old) != 0 {
                LLVMSetInitializer(raw, LLVMGetUndef(LLVMGlobalGetValueType(raw)));
            }
            LLVMSetExternallyInitialized(raw, 1);
            Initializer(old, PhantomData)
        }
    }

    /// Makes it a declaration, and keeps all else that is known about it.
    pub fn drop_initializer(self) {
        on_global!(
            LLVMSetInitializer,
            self.expect(Kind::Variable),
            ptr::null_mut()
        );
        self.set_linkage(Linkage::External);
    }

    pub fn restore_initializer(self, initializer: Initializer<'m>) {
        let raw = self.expect(Kind::Variable).raw;
        // SAFETY: the initialiser came from this variable, and constant data lives with the context.
        unsafe {
            if LLVMIsUndef(LLVMGetInitializer(raw)) != 0 {
                LLVMSetInitializer(raw, initializer.0);
            }
            LLVMSetExternallyInitialized(raw, 0);
        }
    }
}
