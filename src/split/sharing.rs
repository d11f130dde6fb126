//! How partitions refer to each other's locals, and the manifest that lets `combine` undo that.

use rustc_hash::FxHashSet;

use super::names::{self, PRIVATE_PREFIX, Renamer};
use super::{Plan, policy};
use crate::asm;
use crate::combine::{Entry, Manifest, Output};
use crate::config::{Config, Phase};
use crate::input::triple;
use crate::llvm::{Global, Kind, Linkage, Machine, Module, UsedList};

pub enum Sharing {
    /// A shared local keeps its name in the IR, and `combine` edits the ELF objects.
    InObjects { output: Output, sections: Sections },
    /// For assembly and other object formats: a shared local's name gets `suffix` in the IR.
    InIr { suffix: String },
}

/// Whether each global has a section that is named after it, by which a dead one can be removed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sections {
    Unique,
    /// The link asks for none. Partitions have them, and `combine` concatenates them again.
    Folded,
    Other,
}

impl Sharing {
    pub fn new(
        config: &Config,
        phase: Phase,
        module: &Module,
        machine: &Machine,
        suffix: String,
    ) -> Self {
        let (code, triple) = (&config.code, module.triple());
        if code.assembly || !triple::is_elf(&triple) {
            return Self::InIr { suffix };
        }
        let has_count = code.partitions.is_some() && phase == Phase::FullLtoPostLink;
        let options = machine.get_section_options();
        let sections = match (options.function_sections, options.data_sections) {
            _ if !options.unique_section_names => Sections::Other,
            (true, true) => Sections::Unique,
            (false, false) => Sections::Folded,
            _ => Sections::Other,
        };
        let output = if has_count || !policy::can_combine(&triple) {
            Output::Separate { suffix }
        } else {
            Output::Combined
        };
        Self::InObjects { output, sections }
    }

    pub fn is_combined(&self) -> bool {
        matches!(
            self,
            Self::InObjects {
                output: Output::Combined,
                ..
            }
        )
    }

    /// Whether a shared local is removed if the partitions' passes leave it unused.
    pub fn removes_dead_locals(&self) -> bool {
        matches!(self, Self::InObjects { sections, .. } if *sections != Sections::Other)
    }

    pub(super) fn folds_sections(&self) -> bool {
        matches!(
            self,
            Self::InObjects {
                sections: Sections::Folded,
                ..
            }
        )
    }

    /// Gives the globals the names that they have in partitions. Returns the manifest, and for each
    /// node with `is_bound` the name of its hidden alias.
    pub(super) fn assign_names(
        &self,
        module: &Module,
        plan: &Plan,
        is_shared: &[bool],
        is_bound: &[bool],
    ) -> (Option<Manifest>, Vec<Option<Vec<u8>>>) {
        let nodes = plan.graph.nodes.iter().map(|node| node.global);
        let bound_names = nodes
            .clone()
            .zip(is_bound)
            .map(|(global, is_bound)| is_bound.then(|| global.symbol_name()));
        match self {
            Self::InIr { suffix } => {
                let add_suffix =
                    |name: Vec<u8>| [&names::sanitize_name(&name), suffix.as_bytes()].concat();
                for (global, &is_shared) in nodes.zip(is_shared) {
                    if (is_shared && global.is_local()) || global.name().is_empty() {
                        global.set_name(&add_suffix(global.symbol_name()));
                    }
                }
                (None, bound_names.map(|name| name.map(add_suffix)).collect())
            }
            Self::InObjects { output, .. } => {
                let mut manifest = Manifest {
                    output: output.clone(),
                    asm_partition: plan.asm_owner,
                    folds_sections: self.folds_sections(),
                    merges_debug_info: plan.merges_debug_info,
                    explicit_sections: find_explicit_sections(module, plan),
                    weak_declarations: nodes
                        .filter(|global| global.linkage() == Linkage::ExternalWeak)
                        .map(Global::symbol_name)
                        .collect(),
                    ..Manifest::default()
                };
                let mut renamer = Renamer::new(&mut manifest);
                renamer.stabilize_names(plan, is_shared);
                let create_alias = |name: Vec<u8>| {
                    renamer.create_name(
                        &name,
                        b"alias",
                        [PRIVATE_PREFIX, &name, b"$local"].concat(),
                    )
                };
                let aliases = map_present(bound_names, create_alias);
                add_entries(&mut manifest, module, plan, is_shared, &aliases);
                let edges = module.get_call_graph_profile().into_iter();
                let name_ends = |(caller, callee, weight): (Global, Global, _)| {
                    ([caller, callee].map(Global::symbol_name), weight)
                };
                manifest.call_edges = edges.map(name_ends).collect();
                (Some(manifest), aliases)
            }
        }
    }
}

fn map_present<T>(
    items: impl Iterator<Item = Option<T>>,
    mut map: impl FnMut(T) -> T,
) -> Vec<Option<T>> {
    items.map(|item| item.map(&mut map)).collect()
}

fn add_entries(
    manifest: &mut Manifest,
    module: &Module,
    plan: &Plan,
    is_shared: &[bool],
    aliases: &[Option<Vec<u8>>],
) {
    let mut pinned = FxHashSet::from_iter(
        [UsedList::Linker, UsedList::Compiler]
            .map(|list| module.used(list))
            .concat(),
    );
    // Code may use an alias and never its target, and yet read the target's bytes.
    let targets = plan
        .graph
        .emitted()
        .filter_map(|(_, node)| node.global.target());
    pinned.extend(targets.filter(|target| target.kind() == Kind::Variable));

    for (rank, (index, node)) in plan.graph.emitted().enumerate() {
        let global = node.global;
        let has_private_target = global.kind() == Kind::Alias
            && global
                .target()
                .is_some_and(|target| target.linkage() == Linkage::Private);
        let entry = Entry {
            rank,
            is_function: global.kind() == Kind::Function,
            is_shared_local: is_shared[index] && global.is_local(),
            is_local_alias: false,
            size: has_private_target
                .then(|| global.get_value_size())
                .flatten(),
            is_private: global.linkage() == Linkage::Private,
            is_discardable: global.is_local() && !pinned.contains(&global),
        };
        let prefix = if entry.is_private && !entry.is_shared_local {
            PRIVATE_PREFIX
        } else {
            b""
        };
        manifest
            .entries
            .insert([prefix, &global.symbol_name()].concat(), entry);
        let alias_entry = Entry {
            rank,
            is_shared_local: true,
            is_private: true,
            is_local_alias: true,
            ..Entry::default()
        };
        manifest
            .entries
            .extend(aliases[index].clone().map(|alias| (alias, alias_entry)));
    }
}

fn find_explicit_sections(module: &Module, plan: &Plan) -> FxHashSet<Vec<u8>> {
    let module_asm = module.asm();
    let nodes = || plan.graph.emitted().map(|(_, node)| node);
    let texts = nodes()
        .flat_map(|node| &node.asm)
        .map(|call| &call.text)
        .chain([&module_asm]);
    let in_asm = texts
        .flat_map(|text| asm::statements(text))
        .filter_map(|statement| statement.section());
    let in_ir = nodes().filter_map(|node| node.global.section());
    in_asm.map(|(name, _)| name).chain(in_ir).collect()
}
