//! What only functions have.

use std::ffi::CStr;

use inkwell::llvm_sys::LLVMAttributeFunctionIndex;
use inkwell::llvm_sys::core::*;

use super::{Global, Kind};
use crate::llvm::glue::check;
use crate::llvm::{Result, ffi};

impl Global<'_> {
    fn attribute_kind(name: &str) -> u32 {
        // SAFETY: a look-up in a constant table.
        unsafe { LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()) }
    }

    pub fn has_attribute(self, name: &str) -> bool {
        let (function, kind) = (self.expect(Kind::Function), Self::attribute_kind(name));
        !on_global!(
            LLVMGetEnumAttributeAtIndex,
            function,
            LLVMAttributeFunctionIndex,
            kind
        )
        .is_null()
    }

    /// `name` must be an attribute without a value.
    pub fn add_attribute(self, name: &str) {
        let (function, kind) = (self.expect(Kind::Function).raw, Self::attribute_kind(name));
        // SAFETY: the attribute is made in the context of the live function.
        unsafe {
            let attribute =
                LLVMCreateEnumAttribute(LLVMGetTypeContext(LLVMTypeOf(function)), kind, 0);
            LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute);
        }
    }

    pub fn remove_attribute(self, name: &str) {
        let (function, kind) = (self.expect(Kind::Function), Self::attribute_kind(name));
        on_global!(
            LLVMRemoveEnumAttributeAtIndex,
            function,
            LLVMAttributeFunctionIndex,
            kind
        );
    }

    /// Marks it with an attribute that LLVM ignores, and that its declarations have too.
    pub fn add_mark(self, mark: &CStr) {
        let function = self.expect(Kind::Function);
        on_global!(
            LLVMAddTargetDependentFunctionAttr,
            function,
            mark.as_ptr(),
            c"".as_ptr()
        );
    }

    /// Whether it has a mark, or one of LLVM's own attributes that are written in quotes.
    pub fn has_mark(self, mark: &CStr) -> bool {
        let (function, index) = (self.expect(Kind::Function), LLVMAttributeFunctionIndex);
        let (text, size) = (mark.as_ptr(), mark.count_bytes() as u32);
        !on_global!(LLVMGetStringAttributeAtIndex, function, index, text, size).is_null()
    }

    /// Removes a mark, and returns whether it was there.
    pub fn take_mark(self, mark: &CStr) -> bool {
        let was_there = self.has_mark(mark);
        let (function, index) = (self.expect(Kind::Function), LLVMAttributeFunctionIndex);
        let (text, size) = (mark.as_ptr(), mark.count_bytes() as u32);
        on_global!(
            LLVMRemoveStringAttributeAtIndex,
            function,
            index,
            text,
            size
        );
        was_there
    }

    /// Emits the remark that says the function was left out as dead.
    pub fn remark_dead(self) -> Result<()> {
        check(on_global!(
            ffi::ingot_remark_dead_function,
            self.expect(Kind::Function)
        ))
    }
}
