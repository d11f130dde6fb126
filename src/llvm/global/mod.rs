//! Functions, variables, aliases and ifuncs.

/// Calls a C function that takes a live global as its first argument and has no other need.
macro_rules! on_global {
    ($function:path, $global:expr $(, $argument:expr)*) => {{
        let raw = $global.raw;
        // SAFETY: a `Global` is a live global value; see the invariants of `llvm`.
        unsafe { $function(raw $(, $argument)*) }
    }};
}

mod body;
mod function;
mod split;
mod uses;
mod variable;

use std::ffi::CStr;
use std::marker::PhantomData;
use std::ptr;

use inkwell::llvm_sys::comdat::{LLVMGetComdat, LLVMSetComdat};
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMValueRef;
use inkwell::llvm_sys::{LLVMOpcode, LLVMTypeKind, LLVMUnnamedAddr, LLVMValueKind, LLVMVisibility};
pub use inkwell::module::Linkage;
pub use split::AddressSignificance;
pub use variable::Initializer;

use super::glue::{lend, view};
use super::{Module, ffi};

/// The number by which the summary index knows a non-local name.
pub fn guid(ir_name: &[u8]) -> u64 {
    // SAFETY: hashes the bytes.
    unsafe { ffi::ingot_guid(lend(ir_name)) }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Function,
    Variable,
    Alias,
    IFunc,
}

/// A global value of a module.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Global<'m> {
    pub(super) raw: LLVMValueRef,
    module: PhantomData<&'m Module>,
}

pub(super) fn lend_globals(globals: &[Global<'_>]) -> ffi::IngotValues {
    ffi::IngotValues {
        data: globals.as_ptr().cast(),
        size: globals.len(),
    }
}

impl<'m> Global<'m> {
    pub(super) fn wrap(raw: LLVMValueRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self {
            raw,
            module: PhantomData,
        })
    }

    pub fn kind(self) -> Kind {
        match on_global!(LLVMGetValueKind, self) {
            LLVMValueKind::LLVMFunctionValueKind => Kind::Function,
            LLVMValueKind::LLVMGlobalVariableValueKind => Kind::Variable,
            LLVMValueKind::LLVMGlobalAliasValueKind => Kind::Alias,
            _ => Kind::IFunc,
        }
    }

    /// Whether it is a function or a variable.
    pub fn is_object(self) -> bool {
        matches!(self.kind(), Kind::Function | Kind::Variable)
    }

    pub fn has_function_type(self) -> bool {
        // SAFETY: every global has a value type.
        unsafe {
            LLVMGetTypeKind(LLVMGlobalGetValueType(self.raw)) == LLVMTypeKind::LLVMFunctionTypeKind
        }
    }

    pub fn name(self) -> Vec<u8> {
        let mut size = 0;
        // SAFETY: the name is copied at once.
        unsafe {
            let data = LLVMGetValueName2(self.raw, &raw mut size);
            view(ffi::IngotStr { data, size }).to_vec()
        }
    }

    /// Its name without the mark that keeps LLVM from adding a prefix.
    pub fn symbol_name(self) -> Vec<u8> {
        let mut name = self.name();
        name.drain(..usize::from(name.starts_with(b"\x01")));
        name
    }

    /// LLVM adds a number to a name that is taken.
    pub fn set_name(self, name: &[u8]) {
        on_global!(LLVMSetValueName2, self, name.as_ptr().cast(), name.len());
    }

    pub fn guid(self) -> u64 {
        on_global!(ffi::ingot_global_guid, self)
    }

    pub fn linkage(self) -> Linkage {
        on_global!(LLVMGetLinkage, self).into()
    }

    pub fn set_linkage(self, linkage: Linkage) {
        on_global!(LLVMSetLinkage, self, linkage.into());
    }

    pub fn is_local(self) -> bool {
        matches!(self.linkage(), Linkage::Internal | Linkage::Private)
    }

    pub fn is_declaration(self) -> bool {
        on_global!(LLVMIsDeclaration, self) != 0
    }

    /// Whether the object file will define it.
    pub fn is_emitted(self) -> bool {
        !self.is_declaration() && self.linkage() != Linkage::AvailableExternally
    }

    /// Makes it a global that only the link itself can see.
    pub fn make_hidden_external(self) {
        self.set_linkage(Linkage::External);
        on_global!(
            LLVMSetVisibility,
            self,
            LLVMVisibility::LLVMHiddenVisibility
        );
    }

    pub fn set_dso_local(self, local: bool) {
        on_global!(ffi::ingot_global_set_dso_local, self, local);
    }

    /// Whether a shared library's code reaches it by a local alias, which cannot be interposed.
    pub fn has_local_alias(self) -> bool {
        on_global!(ffi::ingot_global_has_local_alias, self)
    }

    /// Whether a `dso_local_equivalent` names it, as the entries of a relative vtable do.
    pub fn has_local_equivalent(self) -> bool {
        on_global!(ffi::ingot_global_has_local_equivalent, self)
    }

    pub fn is_thread_local(self) -> bool {
        let object = self.target().unwrap_or(self);
        object.kind() == Kind::Variable && on_global!(LLVMIsThreadLocal, object) != 0
    }

    /// A nameless copy of a declaration.
    pub fn copy_declaration(self) -> Self {
        assert!(self.is_declaration(), "a definition cannot be copied");
        let raw = on_global!(ffi::ingot_global_copy_declaration, self);
        Self { raw, ..self }
    }

    /// Gives it a second name.
    pub fn add_alias(self, name: &[u8]) -> Self {
        // SAFETY: adds an alias of the same type and address space to the same module.
        let raw = unsafe {
            LLVMAddAlias2(
                LLVMGetGlobalParent(self.raw),
                LLVMGlobalGetValueType(self.raw),
                LLVMGetPointerAddressSpace(LLVMTypeOf(self.raw)),
                self.raw,
                c"".as_ptr(),
            )
        };
        let alias = Self { raw, ..self };
        alias.set_name(name);
        alias
    }

    pub fn set_unnamed_addr(self, unnamed: bool) {
        let kind = if unnamed {
            LLVMUnnamedAddr::LLVMGlobalUnnamedAddr
        } else {
            LLVMUnnamedAddr::LLVMNoUnnamedAddr
        };
        on_global!(LLVMSetUnnamedAddress, self, kind);
    }

    /// The section that the source asked for. An alias has none of its own.
    pub fn section(self) -> Option<Vec<u8>> {
        let section = if self.is_object() {
            on_global!(LLVMGetSection, self)
        } else {
            ptr::null()
        };
        // SAFETY: a terminated string of the context, copied at once.
        let section =
            (!section.is_null()).then(|| unsafe { CStr::from_ptr(section) }.to_bytes().to_vec());
        section.filter(|name| !name.is_empty())
    }

    /// A number that the members of its comdat share. An alias is in its target's.
    pub fn comdat(self) -> Option<usize> {
        let object = if self.kind() == Kind::Alias {
            self.target()?
        } else {
            self
        };
        let comdat = on_global!(LLVMGetComdat, object);
        (!comdat.is_null()).then(|| comdat.addr())
    }

    pub fn leave_comdat(self) {
        if self.kind() != Kind::Alias {
            on_global!(LLVMSetComdat, self, ptr::null_mut());
        }
    }

    /// The function or variable behind an alias, or the resolver of an ifunc.
    pub fn target(self) -> Option<Self> {
        Self::wrap(on_global!(ffi::ingot_global_target, self))
    }

    /// The global whose section this one's is tied to.
    pub fn associate(self) -> Option<Self> {
        Self::wrap(on_global!(ffi::ingot_global_associate, self))
    }

    pub fn has_metadata(self, kind: &str) -> bool {
        on_global!(ffi::ingot_global_has_metadata, self, lend(kind))
    }

    /// How often metadata, debug records aside, names it.
    pub fn uses_in_metadata(self) -> usize {
        on_global!(ffi::ingot_global_uses_in_metadata, self)
    }

    /// An alias is left without uses instead, and a new declaration takes its name.
    pub fn make_declaration(self) {
        on_global!(ffi::ingot_global_make_declaration, self);
    }

    pub fn is_unused(self) -> bool {
        on_global!(ffi::ingot_global_is_unused, self)
    }

    /// It must have no uses.
    pub fn erase(self) {
        on_global!(ffi::ingot_global_erase, self);
    }

    /// Gives all its uses to another global.
    pub fn redirect_to(self, other: Self) {
        on_global!(LLVMReplaceAllUsesWith, self, other.raw);
    }

    /// Gives all its uses to a new declaration of the same type, about which nothing is known.
    pub fn redirect_to_new(self, name: &[u8]) {
        // SAFETY: adds a global of the right kind for the type to the same module.
        let raw = unsafe {
            let (module, value_type) = (
                LLVMGetGlobalParent(self.raw),
                LLVMGlobalGetValueType(self.raw),
            );
            if self.has_function_type() {
                LLVMAddFunction(module, c"".as_ptr(), value_type)
            } else {
                let variable = LLVMAddGlobal(module, value_type, c"".as_ptr());
                LLVMSetThreadLocalMode(variable, LLVMGetThreadLocalMode(self.raw));
                variable
            }
        };
        let declaration = Self { raw, ..self };
        declaration.set_name(name);
        self.redirect_to(declaration);
    }

    /// Replaces its address by a number.
    pub fn replace_by_address(self, address: u64) {
        // SAFETY: builds a constant of the global's own pointer type, in its context.
        unsafe {
            let pointer = LLVMTypeOf(self.raw);
            let number = LLVMConstInt(
                LLVMInt64TypeInContext(LLVMGetTypeContext(pointer)),
                address,
                0,
            );
            LLVMReplaceAllUsesWith(self.raw, LLVMConstIntToPtr(number, pointer));
        }
        self.erase();
    }

    /// The number that an alias stands for, if it defines an absolute symbol.
    pub fn absolute_address(self) -> Option<u64> {
        if self.kind() != Kind::Alias {
            return None;
        }
        // SAFETY: each handle is checked before it is used as the narrower kind.
        unsafe {
            let aliasee = LLVMAliasGetAliasee(self.raw);
            if LLVMIsNull(aliasee) != 0 {
                return Some(0);
            }
            let cast = LLVMIsAConstantExpr(aliasee).as_mut()?;
            (LLVMGetConstOpcode(cast) == LLVMOpcode::LLVMIntToPtr).then_some(())?;
            Some(LLVMConstIntGetZExtValue(
                LLVMIsAConstantInt(LLVMGetOperand(cast, 0)).as_mut()?,
            ))
        }
    }

    fn expect(self, kind: Kind) -> Self {
        assert!(self.kind() == kind, "wrong kind of global");
        self
    }
}
