//! Imported functions whose asm depends on assembler macros.
//!
//! A function is imported without the file-scope asm of its module. It would miss the macros that
//! are defined there, or invoke those of the importing module, so its copy is dropped.

use rustc_hash::FxHashSet;

use crate::asm::{self, Macros};
use crate::llvm::{Global, Module};

#[derive(Default)]
pub struct MacroUsers {
    /// The macros of the importing module and of its sources.
    macros: Macros,
    /// Whether one of those modules includes a file, which may define any macro.
    has_includes: bool,
    /// The importing module's own `available_externally` functions.
    own_copies: FxHashSet<Vec<u8>>,
}

impl MacroUsers {
    /// Must come before the import into `module`.
    pub fn new(module: &Module) -> Self {
        let mut users = Self::default();
        users.add_source(module);
        if users.has_macros() {
            users.own_copies = list_copies(module).map(Global::name).collect();
        }
        users
    }

    pub fn add_source(&mut self, source: &Module) {
        let text = source.asm();
        self.macros.extend(&Macros::find_in(&text));
        self.has_includes |=
            asm::statements(&text).any(|statement| statement.operation == b".include");
    }

    fn has_macros(&self) -> bool {
        self.has_includes || !self.macros.is_empty()
    }

    /// The thin link has exported each original, so a declaration reaches it.
    pub fn drop_imported_copies(self, module: &Module) {
        if !self.has_macros() {
            return;
        }
        for copy in list_copies(module).filter(|copy| !self.own_copies.contains(&copy.name())) {
            if copy
                .body()
                .asm
                .iter()
                .any(|call| self.has_includes || self.macros.are_used_in(&call.text()))
            {
                copy.make_declaration();
            }
        }
    }
}

fn list_copies(module: &Module) -> impl Iterator<Item = Global<'_>> {
    module
        .globals()
        .into_iter()
        .filter(|global| !global.is_emitted() && !global.is_declaration())
}
