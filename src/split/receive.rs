//! A partition on the side that compiles it.

use super::facts::Fact;
use super::{BEFORE_TAIL, BOUND, HANDOVER, Moment, UNIQUE_SECTIONS, binding};
use crate::llvm::{AddressSignificance, Global, Initializer, Kind, Linkage, Machine, Module};

/// What a partition says about itself. Passes erase globals, so this holds their names.
pub struct Received {
    pub moment: Moment,
    needs_unique_sections: bool,
    /// Pairs of an exported global and its hidden alias.
    bound: Vec<Vec<u8>>,
    contained: Vec<Vec<u8>>,
    may_equal_others: Vec<Vec<u8>>,
    local_constants: Vec<Vec<u8>>,
    only_called: Vec<Vec<u8>>,
    not_builtin: Vec<Vec<u8>>,
    strong_definitions: Vec<Vec<u8>>,
}

/// Makes a partition that has just been read valid.
pub fn receive(module: &Module) -> Received {
    let flags = module.string_lists(HANDOVER).concat();
    let has_flag = |flag: &str| flags.iter().any(|given| given == flag.as_bytes());
    let moment = if has_flag(BEFORE_TAIL) {
        Moment::BeforeTail
    } else {
        Moment::BeforeCodegen
    };
    module.erase_named_metadata(HANDOVER);
    if moment == Moment::BeforeTail
        && let Some(test) = module.find(crate::type_tests::TEST)
    {
        // Only assumptions are left. If the tail merged two, it would lower their tests against
        // the vtables of this one partition, and find them false.
        test.replace_calls_by_true();
    }
    module.list_reached_units();
    // These came along for metadata alone, and may have no symbol to refer to.
    let library_names = Fact::LibraryName.take_names(module);
    let library_globals: rustc_hash::FxHashSet<_> = find_globals(module, &library_names).collect();
    let unused = module.globals().into_iter().filter(|global| {
        global.is_declaration() && global.is_unused() && !library_globals.contains(global)
    });
    unused.for_each(Global::erase);
    if module.find(b"llvm.pseudoprobe").is_some() {
        // One partition describes all probed functions, but probes are emitted only if the list exists.
        module.add_named_metadata(c"llvm.pseudo_probe_desc");
    }
    let bound = module.string_lists(BOUND).concat();
    module.erase_named_metadata(BOUND);
    Received {
        moment,
        needs_unique_sections: has_flag(UNIQUE_SECTIONS),
        bound,
        contained: Fact::Contained.take_names(module),
        may_equal_others: Fact::MayEqualOthers.take_names(module),
        local_constants: Fact::LocalConstant.take_names(module),
        only_called: Fact::OnlyCalled.take_names(module),
        not_builtin: Fact::NotBuiltin.take_names(module),
        strong_definitions: Fact::StrongDefinition.take_names(module),
    }
}

fn find_globals<'m>(module: &'m Module, names: &[Vec<u8>]) -> impl Iterator<Item = Global<'m>> {
    names.iter().filter_map(|name| module.find(name))
}

impl Received {
    /// Gives shared constants their local linkage, which is invalid on a declaration, or takes it back.
    pub fn set_constants_local(&self, module: &Module, is_local: bool) {
        for constant in find_globals(module, &self.local_constants) {
            if is_local {
                constant.set_linkage(Linkage::Internal);
            } else {
                constant.make_hidden_external();
            }
        }
    }

    /// Goes between the last pass and code generation, and leaves IR that only the latter accepts.
    pub fn prepare_code_generation(&self, module: &Module, machine: &Machine) {
        if self.needs_unique_sections {
            machine.enable_unique_sections();
        }
        for function in find_globals(module, &self.only_called) {
            function.set_linkage(Linkage::Internal);
        }
        for function in find_globals(module, &self.not_builtin) {
            function.add_attribute("nobuiltin");
        }
        let callees: Vec<_> = find_globals(module, &self.strong_definitions).collect();
        callees.into_iter().for_each(Global::call_through_alias);
        if !machine.is_static() {
            binding::bind(module, self.bound.as_chunks().0);
        }
    }
}

/// Edits that make the function passes treat a partition's globals as they would in the whole module.
///
/// Alias analysis can tell that no pointer reaches a variable only if it is local. So one that is
/// [`Fact::Contained`] becomes a local with unknown contents. And LLVM takes two declarations to
/// have different addresses unless one is `unnamed_addr`, so [`Fact::MayEqualOthers`] adds that.
pub struct TailEdits<'m> {
    module: &'m Module,
    /// Each with whether this partition defines it.
    contained: Vec<(Global<'m>, bool, Initializer<'m>)>,
    significances: Vec<(Vec<u8>, AddressSignificance)>,
    /// The cleanup drops these copies, which code generation still reads.
    borrowed: Vec<(Vec<u8>, Initializer<'m>)>,
}

impl<'m> TailEdits<'m> {
    pub fn apply(module: &'m Module, received: &Received) -> Self {
        let make_local = |variable: Global<'m>| {
            let is_defined = !variable.is_declaration();
            if !is_defined {
                // Passes raise the alignment of a local variable, unless it has a section.
                variable.set_section(c"elsewhere");
            }
            let initializer = variable.hide_initializer();
            variable.set_linkage(Linkage::Internal);
            (variable, is_defined, initializer)
        };
        let make_unnamed = |global: Global| {
            let significance = global.get_address_significance();
            global.set_unnamed_addr(true);
            (global.name(), significance)
        };
        let get_copy =
            |variable: Global<'m>| Some((variable.name(), variable.get_plain_initializer()?));
        Self {
            module,
            contained: find_globals(module, &received.contained)
                .map(make_local)
                .collect(),
            significances: find_globals(module, &received.may_equal_others)
                .map(make_unnamed)
                .collect(),
            borrowed: find_borrowed(module).filter_map(get_copy).collect(),
        }
    }

    /// Must come before any pass that removes globals.
    pub fn undo_before_cleanup(&mut self) {
        for (variable, is_defined, initializer) in self.contained.drain(..) {
            variable.restore_initializer(initializer);
            variable.make_hidden_external();
            if !is_defined {
                variable.set_section(c"");
            }
        }
        find_borrowed(self.module).for_each(Global::drop_initializer);
    }

    pub fn undo_after_cleanup(self) {
        for (name, significance) in self.significances {
            if let Some(global) = self.module.find(&name) {
                global.set_address_significance(significance);
            }
        }
        for (name, initializer) in self.borrowed {
            if let Some(variable) = self.module.find(&name) {
                variable.set_borrowed_initializer(initializer);
            }
        }
    }
}

fn find_borrowed(module: &Module) -> impl Iterator<Item = Global<'_>> {
    let globals = module.globals().into_iter();
    globals.filter(|global| {
        global.kind() == Kind::Variable && global.linkage() == Linkage::AvailableExternally
    })
}
