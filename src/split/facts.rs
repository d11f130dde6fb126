//! What the whole module knew about a global, and a partition's own IR cannot express.
//!
//! Each fact travels in the partition as named metadata that lists the globals it holds for.

use std::ffi::CStr;

use super::roles::affects_library_calls;
use super::{Moment, Sharing};
use crate::input::triple;
use crate::llvm::{Global, Kind, Linkage, Module, Role};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fact {
    /// A local variable whose address the program never takes.
    Contained,
    /// A weak definition or an alias elsewhere, which may have the address of another global.
    MayEqualOthers,
    /// A global with a library function's name, which a pass may come to refer to.
    LibraryName,
    /// A local constant without pointers, which a table may refer to by a relative offset.
    LocalConstant,
    /// A local function whose address the program never takes, so that it needs no landing pad.
    OnlyCalled,
    /// A local function with a library function's name, which code generation must not expand.
    NotBuiltin,
    /// A function elsewhere, on a target that has cheaper calls to a definition in the module.
    StrongDefinition,
}

impl Fact {
    pub const ALL: [Self; 7] = [
        Self::Contained,
        Self::MayEqualOthers,
        Self::LibraryName,
        Self::LocalConstant,
        Self::OnlyCalled,
        Self::NotBuiltin,
        Self::StrongDefinition,
    ];

    pub fn get_metadata_name(self) -> &'static CStr {
        match self {
            Self::Contained => c"ingot.contained",
            Self::MayEqualOthers => c"ingot.may-equal-others",
            Self::LibraryName => c"ingot.library-name",
            Self::LocalConstant => c"ingot.local-constant",
            Self::OnlyCalled => c"ingot.only-called",
            Self::NotBuiltin => c"ingot.not-builtin",
            Self::StrongDefinition => c"ingot.strong-definition",
        }
    }

    /// Whether it holds for `global`, which more than one partition has.
    pub fn holds_for(self, global: Global, context: &Context) -> bool {
        let (kind, linkage) = (global.kind(), global.linkage());
        match self {
            Self::Contained => context.has_tail && is_contained(global),
            Self::MayEqualOthers => {
                context.has_tail
                    && global.is_emitted()
                    && (kind == Kind::Alias || global.is_interposable())
            }
            Self::LibraryName => context.has_tail && affects_library_calls(global),
            Self::LocalConstant => {
                context.has_tail
                    && kind == Kind::Variable
                    && global.is_local()
                    && global.is_constant()
                    && global.body().references.is_empty()
            }
            Self::OnlyCalled => {
                context.is_combined
                    && kind == Kind::Function
                    && global.is_local()
                    && !global.has_address_taken()
            }
            Self::NotBuiltin => {
                kind == Kind::Function && global.is_local() && affects_library_calls(global)
            }
            Self::StrongDefinition => {
                context.is_combined
                    && context.favors_definitions
                    && kind != Kind::IFunc
                    && global.has_function_type()
                    && global.is_emitted()
                    && (global.is_local()
                        || (linkage == Linkage::External && global.is_dso_local()))
            }
        }
    }

    /// Whether a partition in which the global has `role` needs the fact.
    pub fn applies_to(self, role: Role) -> bool {
        match self {
            Self::Contained | Self::LocalConstant | Self::NotBuiltin => true,
            Self::OnlyCalled => role == Role::Defined,
            Self::MayEqualOthers | Self::LibraryName | Self::StrongDefinition => {
                matches!(role, Role::Declared | Role::Borrowed)
            }
        }
    }

    /// Removes the fact's list from a partition, and returns the names in it.
    pub fn take_names(self, module: &Module) -> Vec<Vec<u8>> {
        let names = module.string_lists(self.get_metadata_name()).concat();
        module.erase_named_metadata(self.get_metadata_name());
        names
    }
}

/// Whether the whole module shows that no pointer can reach this variable.
pub fn is_contained(global: Global) -> bool {
    global.kind() == Kind::Variable
        && global.linkage() == Linkage::Internal
        && !global.is_constant()
        && global.has_definitive_initializer()
        && global.section().is_none()
        && global.alignment() != 0
        && !global.address_escapes()
}

/// What decides which facts matter.
pub struct Context {
    has_tail: bool,
    is_combined: bool,
    favors_definitions: bool,
}

impl Context {
    pub fn new(module: &Module, moment: Moment, sharing: &Sharing) -> Self {
        Self {
            has_tail: moment == Moment::BeforeTail,
            is_combined: sharing.is_combined(),
            // PowerPC omits the TOC restore and makes tail calls; Arm can predicate the call.
            favors_definitions: matches!(
                triple::architecture(&module.triple()),
                b"powerpc64" | b"powerpc64le" | b"arm"
            ),
        }
    }
}
