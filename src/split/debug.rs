//! Distributing the compile units over the partitions, so that `combine::dwarf` can merge them again.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Plan;
use super::graph::Graph;
use super::policy::{can_combine, has_llvm_option};
use crate::combine::UNIT_SUFFIX_SEPARATOR;
use crate::config::CodeOptions;
use crate::llvm::{DebugNode, Module, UnitShare};

/// The LLVM options that can yield DWARF which `combine::dwarf` does not read.
const UNMERGEABLE_OPTIONS: [&str; 6] = [
    "accel-tables",
    "dwarf-version",
    "emit-func-debug-line-table-offsets",
    "generate-type-units",
    "minimize-addr-in-v5",
    "no-dwarf-ranges-section",
];

/// Whether `combine::dwarf` can merge the DWARF that the module's partitions will have.
pub fn can_merge_units(code: &CodeOptions, module: &Module) -> bool {
    let version = module.flag("Dwarf Version").filter(|&version| version != 0);
    let version = version.unwrap_or(4);
    // Tuning for LLDB yields `.debug_names` before DWARF 5 too.
    let allows_name_index = version >= 5 || has_llvm_option(&["debugger-tune"]);
    let mut units = module.describe_compile_units().into_iter();
    units.len() > 0
        && (4..=5).contains(&version)
        && !code.assembly
        && can_combine(&module.triple())
        && code.dwo_dir.is_none()
        && code.dwo_file.is_none()
        && !has_llvm_option(&UNMERGEABLE_OPTIONS)
        && !units
            .any(|unit| unit.is_directives_only || unit.requests_name_index && allows_name_index)
}

/// The nodes that have debug info, each with its compile unit.
pub(super) fn find_unit_members<'m>(
    module: &'m Module,
    graph: &Graph<'m>,
) -> Vec<(DebugNode<'m>, usize)> {
    let entries = module.debug_variables().into_iter();
    let variable_units: FxHashMap<_, _> =
        entries.map(|entry| (entry.variable, entry.unit)).collect();
    let mut members = Vec::new();
    for (index, node) in graph.emitted() {
        let descriptions = node.global.descriptions().into_iter();
        let units = descriptions.filter_map(|variable| variable_units.get(&variable).copied());
        members.extend((units.chain(node.global.compile_unit())).map(|unit| (unit, index)));
    }
    members
}

/// Adds what `combine::dwarf` needs to match DIEs. The module's definitions must be on the shelf.
pub(super) fn prepare_for_merge(module: &Module, plan: &Plan) {
    if plan.merges_debug_info {
        distinguish_units(module);
        // A call site's reference to this declaration is redirected to the symbol's definition.
        for (_, node) in plan.graph.emitted() {
            node.global
                .set_declaration_linkage_name(&node.global.symbol_name());
        }
    }
}

/// Numbers the units of a file that was compiled more than once, whose unit DIEs would be equal.
fn distinguish_units(module: &Module) {
    let mut counts = FxHashMap::<_, usize>::default();
    for unit in module.describe_compile_units() {
        let count = counts.entry((unit.file_name, unit.directory)).or_default();
        *count += 1;
        if *count > 1 {
            let number = count.to_string();
            unit.set_producer(&[unit.producer, UNIT_SUFFIX_SEPARATOR, number.as_bytes()].concat());
        }
    }
}

/// For each partition, the units that it has functions or variables of. Each variable and each of a
/// unit's lists is in one partition.
pub fn share_units<'m>(module: &'m Module, plan: &Plan<'m>) -> Vec<Vec<UnitShare<'m>>> {
    let units = module.compile_units();
    let numbers: FxHashMap<DebugNode, usize> = units.iter().copied().zip(0..).collect();
    // For each partition, the variables by unit.
    let mut shares = vec![BTreeMap::<usize, Vec<DebugNode>>::new(); plan.len()];
    // The partition that takes whatever of a unit belongs to no function or variable.
    let mut homes = vec![None; units.len()];
    let mut owners = FxHashMap::default();

    for (node, owner) in plan
        .graph
        .nodes
        .iter()
        .zip(&plan.owners)
        .filter_map(|(node, owner)| Some((node, (*owner)?)))
    {
        owners.extend(
            node.global
                .descriptions()
                .into_iter()
                .map(|description| (description, owner)),
        );
        if let Some(&unit) = node
            .global
            .compile_unit()
            .and_then(|unit| numbers.get(&unit))
        {
            shares[owner].entry(unit).or_default();
            homes[unit].get_or_insert(owner);
        }
    }
    for entry in module.debug_variables() {
        let unit = numbers[&entry.unit];
        let owner = owners
            .get(&entry.variable)
            .or_else(|| owners.get(&entry.scope?))
            .copied();
        let home = *homes[unit].get_or_insert(owner.unwrap_or(0));
        shares[owner.unwrap_or(home)]
            .entry(unit)
            .or_default()
            .push(entry.entry);
    }
    for (unit, home) in homes.iter_mut().enumerate() {
        shares[*home.get_or_insert(0)].entry(unit).or_default();
    }

    let of_partition = |(partition, shares): (usize, BTreeMap<usize, _>)| {
        let share = |(unit, variables): (usize, _)| UnitShare {
            unit: units[unit],
            variables,
            classes: Vec::new(),
            with_lists: homes[unit] == Some(partition),
        };
        shares.into_iter().map(share).collect()
    };
    let mut shares: Vec<Vec<_>> = shares.into_iter().enumerate().map(of_partition).collect();
    for (shares, classes) in shares.iter_mut().rev().zip(plan.classes.iter().rev()) {
        shares.push(classes.clone());
    }
    shares
}
