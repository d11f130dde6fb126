//! Writing parts of a module as bitcode, each at the cost of its own size.

use std::marker::PhantomData;

use super::asm::lend_fragments;
use super::global::lend_globals;
use super::glue::{collect, lend};
use super::{AsmFragment, DebugNode, Global, Module, ffi};

/// What a part has of a global.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// Declared with nothing known about it, so that what is known cannot change the part.
    Named,
    Declared,
    /// A constant that comes with its initialiser, for the optimiser alone.
    Borrowed,
    Defined,
}

/// What a part describes of one compile unit.
#[derive(Clone)]
pub struct UnitShare<'m> {
    pub unit: DebugNode<'m>,
    pub variables: Vec<DebugNode<'m>>,
    /// The classes to define here, which every other part only declares. Not with `with_lists`.
    pub classes: Vec<DebugNode<'m>>,
    /// Whether the unit's enums, retained types, imports and macros go here.
    pub with_lists: bool,
}

#[derive(Default)]
pub struct Part<'m> {
    /// These must include every global that the defined and borrowed ones name.
    pub members: Vec<(Global<'m>, Role)>,
    pub used: Vec<Global<'m>>,
    pub compiler_used: Vec<Global<'m>>,
    pub units: Vec<UnitShare<'m>>,
    pub named_metadata: Vec<Vec<u8>>,
    pub asm: Vec<AsmFragment>,
}

/// A module whose definitions are all set aside. Afterwards it is fit only to be dropped.
pub struct Shelf<'m> {
    raw: *mut ffi::IngotShelf,
    module: PhantomData<&'m Module>,
}

impl<'m> Shelf<'m> {
    pub fn new(module: &'m Module) -> Self {
        // SAFETY: the shelf borrows the module, and frees none of its globals.
        let raw = unsafe { ffi::ingot_shelf_create(module.raw) };
        Self {
            raw,
            module: PhantomData,
        }
    }

    /// Sets the bodies of these classes aside too.
    pub fn add_classes(&mut self, classes: &[DebugNode<'m>]) {
        // SAFETY: each is a class of the shelf's module.
        unsafe { ffi::ingot_shelf_add_types(self.raw, lend_nodes(classes)) }
    }

    pub fn write(&mut self, part: &Part<'m>) -> Vec<u8> {
        let member = |&(global, role): &(Global, Role)| ffi::IngotMember {
            global: global.raw,
            role: match role {
                Role::Named => ffi::IngotRole::IngotNamed,
                Role::Declared => ffi::IngotRole::IngotDeclared,
                Role::Borrowed => ffi::IngotRole::IngotBorrowed,
                Role::Defined => ffi::IngotRole::IngotDefined,
            },
        };
        let share = |share: &UnitShare| ffi::IngotUnitShare {
            unit: share.unit.0,
            variables: lend_nodes(&share.variables),
            types: lend_nodes(&share.classes),
            with_lists: share.with_lists,
        };
        let members: Vec<_> = part.members.iter().map(member).collect();
        let units: Vec<_> = part.units.iter().map(share).collect();
        let named_metadata: Vec<_> = part.named_metadata.iter().map(lend).collect();
        let asm_fragments = lend_fragments(&part.asm);
        let raw = ffi::IngotPart {
            members: members.as_ptr(),
            member_count: members.len(),
            used: lend_globals(&part.used),
            compiler_used: lend_globals(&part.compiler_used),
            units: units.as_ptr(),
            unit_count: units.len(),
            named_metadata: named_metadata.as_ptr(),
            named_metadata_count: named_metadata.len(),
            asm_fragments: asm_fragments.as_ptr(),
            asm_fragment_count: asm_fragments.len(),
        };
        // SAFETY: all the lists outlive the call and belong to the shelf's module.
        collect(|bytes| unsafe { ffi::ingot_shelf_write(self.raw, &raw, bytes) })
    }
}

fn lend_nodes(nodes: &[DebugNode]) -> ffi::IngotNodes {
    ffi::IngotNodes {
        data: nodes.as_ptr().cast(),
        size: nodes.len(),
    }
}

impl Drop for Shelf<'_> {
    fn drop(&mut self) {
        // SAFETY: the handle is ours, and the module is still alive.
        unsafe { ffi::ingot_shelf_free(self.raw) }
    }
}
