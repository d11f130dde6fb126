//! Writing each partition of a plan as a module of its own.

use std::cmp::Reverse;

use super::facts::{self, Fact};
use super::roles::{self, Roles};
use super::{
    BEFORE_TAIL, BOUND, HANDOVER, Moment, Plan, Sharing, UNIQUE_SECTIONS, binding, debug, names,
};
use crate::asm;
use crate::combine::Manifest;
use crate::llvm::{AsmFragment, Global, Kind, Module, Part, Role, Shelf, UsedList};

/// Gives each partition's number and bitcode to `emit`, largest first, until that returns false.
/// The module is then fit only to be dropped. Returns the manifest, if the objects need combining.
pub fn extract<'m>(
    module: &'m Module,
    plan: Plan<'m>,
    moment: Moment,
    sharing: &Sharing,
    mut emit: impl FnMut(usize, Vec<u8>) -> bool,
) -> Option<Manifest> {
    let nodes = &plan.graph.nodes;
    let mut roles = roles::assign_roles(&plan, moment, sharing);
    let mut is_foreign = vec![false; nodes.len()];
    for (&index, &role) in roles.iter().flatten() {
        is_foreign[index] |= role != Role::Defined;
    }
    roles::declare_what_metadata_names(&plan, &mut roles);
    let select_foreign = |holds: &dyn Fn(Global) -> bool| -> Vec<_> {
        let nodes = nodes.iter().zip(&is_foreign);
        nodes
            .map(|(node, &is_foreign)| is_foreign && holds(node.global))
            .collect()
    };
    let is_shared = select_foreign(&|global| global.is_emitted());
    let is_bound =
        select_foreign(&|global| global.is_emitted() && binding::is_bound(module, global));
    let context = facts::Context::new(module, moment, sharing);
    let facts = Fact::ALL.map(|fact| {
        (
            fact,
            select_foreign(&|global| fact.holds_for(global, &context)),
        )
    });

    let (manifest, aliases) = sharing.assign_names(module, &plan, &is_shared, &is_bound);
    module.erase_type_names();
    module.erase_guids();
    // It names every function, so the manifest has it instead.
    module.erase_flag("CG Profile");
    for (node, &is_shared) in nodes.iter().zip(&is_shared) {
        if is_shared {
            names::share(node.global);
        }
        if node.is_emitted
            && node.global.kind() == Kind::Variable
            && node.global.size() > roles::MOST_BORROWED_BYTES
        {
            node.global.pack_arrays();
        }
        // As a declaration, it would promise not to call into the partition that declares it.
        if node.global.kind() == Kind::Function && !node.global.is_declaration() {
            node.global.remove_attribute("nocallback");
        }
    }

    let mut parts = assemble(module, &plan, &roles);
    let list_definitions = |partition: usize| {
        let definitions = roles[partition]
            .iter()
            .filter(|(_, role)| **role == Role::Defined);
        definitions.map(|(&index, _)| &nodes[index])
    };
    let mut order: Vec<_> = (0..plan.len()).collect();
    order.sort_by_cached_key(|&partition| {
        Reverse(
            list_definitions(partition)
                .map(|node| node.weight)
                .sum::<usize>(),
        )
    });

    let mut shelf = Shelf::new(module);
    debug::prepare_for_merge(module, &plan);
    plan.classes
        .iter()
        .for_each(|share| shelf.add_classes(&share.classes));
    let set_list = |list, names: Vec<Vec<u8>>| {
        module.erase_named_metadata(list);
        module.add_string_list(list, &names);
    };
    for partition in order {
        let (part, members) = (
            std::mem::take(&mut parts[partition]),
            roles[partition].iter(),
        );
        for (fact, holds) in &facts {
            let members = members
                .clone()
                .filter(|&(&index, &role)| holds[index] && fact.applies_to(role));
            set_list(
                fact.get_metadata_name(),
                members
                    .map(|(&index, _)| nodes[index].global.name())
                    .collect(),
            );
        }
        let bound = members.filter_map(|(&index, _)| {
            aliases[index]
                .clone()
                .map(|alias| [nodes[index].global.name(), alias])
        });
        set_list(BOUND, bound.flatten().collect());

        let inline_asm = list_definitions(partition).flat_map(|node| &node.asm);
        let mut texts = inline_asm
            .map(|call| &call.text)
            .chain(part.asm.iter().map(|fragment| &fragment.text));
        let has_unique_sections =
            sharing.folds_sections() && !texts.any(|text| relies_on_one_section(text));
        let flags = [
            (BEFORE_TAIL, moment == Moment::BeforeTail),
            (UNIQUE_SECTIONS, has_unique_sections),
        ];
        set_list(
            HANDOVER,
            flags
                .into_iter()
                .filter(|(_, is_set)| *is_set)
                .map(|(flag, _)| flag.into())
                .collect(),
        );
        if !emit(partition, shelf.write(&part)) {
            break;
        }
    }
    manifest
}

/// Whether asm may return to its function by `.text`, or measure the distance between two globals.
fn relies_on_one_section(text: &[u8]) -> bool {
    asm::statements(text).any(|statement| {
        statement.operation == b".text"
            || statement
                .section()
                .is_some_and(|(name, _)| name == b".text")
            || (statement.assigns() && statement.text.contains(&b'-'))
    })
}

fn assemble<'m>(module: &'m Module, plan: &Plan<'m>, roles: &[Roles]) -> Vec<Part<'m>> {
    let lists = Fact::ALL.map(Fact::get_metadata_name).into_iter().chain([
        HANDOVER,
        BOUND,
        c"llvm.module.flags",
    ]);
    let everywhere: Vec<_> = lists.map(|name| name.to_bytes().to_vec()).collect();
    let existing = module.named_metadata();
    let part = |(roles, units): (&Roles, _)| Part {
        members: roles
            .iter()
            .map(|(&number, &role)| (plan.graph.nodes[number].global, role))
            .collect(),
        units,
        named_metadata: everywhere.clone(),
        asm: vec![AsmFragment {
            text: plan.ties.common_asm.clone(),
            ..AsmFragment::default()
        }],
        ..Part::default()
    };
    let mut parts: Vec<_> = roles
        .iter()
        .zip(debug::share_units(module, plan))
        .map(part)
        .collect();
    parts[plan.asm_owner].asm.extend(module.get_asm_fragments());
    parts[0].named_metadata.extend(
        existing
            .into_iter()
            .filter(|name| name != b"llvm.dbg.cu" && !everywhere.contains(name)),
    );

    for list in [UsedList::Linker, UsedList::Compiler] {
        for member in module.used(list) {
            if let Some(owner) = plan.owners[plan.graph.number(member)] {
                let part = &mut parts[owner];
                if list == UsedList::Linker {
                    &mut part.used
                } else {
                    &mut part.compiler_used
                }
                .push(member);
            }
        }
        module.find(list.name()).into_iter().for_each(Global::erase);
    }
    parts
}
