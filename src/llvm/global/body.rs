//! What a definition holds.

use std::marker::PhantomData;

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMValueRef;

use super::Global;
use crate::llvm::glue::{lend, sink, view};
use crate::llvm::{Module, ffi};

/// What a function's body, or a variable's initialiser, holds.
#[derive(Default)]
pub struct Body<'m> {
    pub references: Vec<Global<'m>>,
    /// The functions whose block addresses it takes.
    pub block_owners: Vec<Global<'m>>,
    pub asm: Vec<AsmCall<'m>>,
    pub instructions: usize,
}

/// A call to inline asm.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct AsmCall<'m>(LLVMValueRef, PhantomData<&'m Module>);

impl<'m> AsmCall<'m> {
    /// The globals whose addresses, with or without an offset, are its operands.
    pub fn globals(self) -> Vec<Global<'m>> {
        // SAFETY: it is a call, and a constant expression has at least one operand.
        unsafe {
            let global = |position| {
                let mut operand = LLVMGetOperand(self.0, position);
                while !LLVMIsAConstantExpr(operand).is_null() {
                    operand = LLVMGetOperand(operand, 0);
                }
                Global::wrap(LLVMIsAGlobalValue(operand))
            };
            (0..LLVMGetNumArgOperands(self.0))
                .filter_map(global)
                .collect()
        }
    }

    pub fn text(self) -> Vec<u8> {
        let mut size = 0;
        // SAFETY: the callee is inline asm, and its text is copied at once.
        unsafe {
            let data = LLVMGetInlineAsmAsmString(LLVMGetCalledValue(self.0), &raw mut size);
            view(ffi::IngotStr { data, size }).to_vec()
        }
    }

    pub fn set_text(self, text: &[u8]) {
        // SAFETY: the callee is inline asm, and LLVM copies the text.
        unsafe { ffi::ingot_call_set_asm(self.0, lend(text)) }
    }
}

impl<'m> Global<'m> {
    pub fn body(self) -> Body<'m> {
        let mut body = Body::default();
        let sinks = (
            sink(&mut body.references),
            sink(&mut body.block_owners),
            sink(&mut body.asm),
        );
        body.instructions = on_global!(ffi::ingot_global_scan, self, sinks.0, sinks.1, sinks.2);
        body
    }
}
