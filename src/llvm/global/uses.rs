//! What the program does with a global.

use std::{iter, ptr};

use inkwell::llvm_sys::LLVMOpcode;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMValueRef;

use super::{Global, Kind};

impl Global<'_> {
    /// Whether the result of each call to it goes only to `llvm.assume`.
    pub fn only_feeds_assumptions(self) -> bool {
        users(self.raw)
            .flat_map(users)
            .all(|user| callee_name(user).is_some_and(|name| name == b"llvm.assume"))
    }

    /// Whether its only use is as the callee of one call.
    pub fn is_called_once(self) -> bool {
        let mut users = users(self.expect(Kind::Function).raw);
        // SAFETY: the user is checked to be a call before it is asked for its callee.
        let calls_it = |user| unsafe {
            !(LLVMIsACallInst(user).is_null() && LLVMIsAInvokeInst(user).is_null())
                && LLVMGetCalledValue(user) == self.raw
        };
        users.next().is_some_and(calls_it) && users.next().is_none()
    }

    /// Replaces each call to it by `true`. It must be an intrinsic that returns a truth value.
    pub fn replace_calls_by_true(self) {
        for call in users(self.expect(Kind::Function).raw).collect::<Vec<_>>() {
            // SAFETY: an intrinsic is used only by calls, once by each.
            unsafe {
                LLVMReplaceAllUsesWith(call, LLVMConstAllOnes(LLVMTypeOf(call)));
                LLVMInstructionEraseFromParent(call);
            }
        }
    }

    /// Whether the program does anything with its address but load and store through it.
    pub fn address_escapes(self) -> bool {
        let mut pointers = vec![self.expect(Kind::Variable).raw];
        while let Some(pointer) = pointers.pop() {
            for user in users(pointer) {
                match access(user, pointer) {
                    Access::Contained => {}
                    Access::Derives => pointers.push(user),
                    Access::Escapes => return true,
                }
            }
        }
        false
    }
}

enum Access {
    Contained,
    Derives,
    Escapes,
}

fn access(user: LLVMValueRef, pointer: LLVMValueRef) -> Access {
    // SAFETY: `user` is a live user of `pointer`, and its kind is checked before each query.
    let (opcode, first_operand) = unsafe {
        let opcode = if !LLVMIsAInstruction(user).is_null() {
            LLVMGetInstructionOpcode(user)
        } else if !LLVMIsAConstantExpr(user).is_null() {
            LLVMGetConstOpcode(user)
        } else {
            return Access::Escapes;
        };
        (opcode, LLVMGetOperand(user, 0))
    };
    match opcode {
        LLVMOpcode::LLVMLoad => Access::Contained,
        LLVMOpcode::LLVMStore if first_operand != pointer => Access::Contained,
        LLVMOpcode::LLVMGetElementPtr => Access::Derives,
        LLVMOpcode::LLVMCall => match callee_name(user).unwrap_or_default().as_slice() {
            name if name.starts_with(b"llvm.threadlocal.address") => Access::Derives,
            name if name.starts_with(b"llvm.memset.p") => Access::Contained,
            name if name.starts_with(b"llvm.memcpy.p") => Access::Contained,
            name if name.starts_with(b"llvm.memmove.p") => Access::Contained,
            _ => Access::Escapes,
        },
        _ => Access::Escapes,
    }
}

fn users(value: LLVMValueRef) -> impl Iterator<Item = LLVMValueRef> {
    // SAFETY: walks a live value's use list to its null end; callers do not edit it meanwhile.
    unsafe {
        let first = ptr::NonNull::new(LLVMGetFirstUse(value));
        iter::successors(first, |at| ptr::NonNull::new(LLVMGetNextUse(at.as_ptr())))
            .map(|at| LLVMGetUser(at.as_ptr()))
    }
}

fn callee_name(user: LLVMValueRef) -> Option<Vec<u8>> {
    // SAFETY: each handle is checked before it is used as the narrower kind.
    let callee = unsafe { LLVMIsAFunction(LLVMGetCalledValue(LLVMIsACallInst(user).as_mut()?)) };
    Global::wrap(callee).map(Global::name)
}
