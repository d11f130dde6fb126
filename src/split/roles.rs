//! What each partition has of each global: its definition, a copy of its value, or a declaration.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Moment, Plan, Sharing};
use crate::llvm::{self, Global, Kind, Linkage, Role};

/// Past this size a constant is not copied into the partitions that read it.
pub const MOST_BORROWED_BYTES: u64 = 64 << 10;
/// How much a partition copies of the constants that one borrowed constant leads to.
const MOST_NESTED_BYTES: u64 = 4 << 10;

/// For one partition, what it has of each node, in the module's order.
pub type Roles = BTreeMap<usize, Role>;

/// A partition defines what it owns, borrows the constants that its code can reach, so that loads
/// from them still fold, and declares whatever else those name.
pub fn assign_roles(plan: &Plan, moment: Moment, sharing: &Sharing) -> Vec<Roles> {
    let nodes = &plan.graph.nodes;
    let borrowed_sizes: Vec<_> = (0..nodes.len())
        .map(|index| get_borrowed_size(plan, index, moment, sharing))
        .collect();
    let mut roles = vec![FxHashMap::<usize, Role>::default(); plan.len()];
    for (index, node) in nodes.iter().enumerate() {
        let Some(owner) = plan.owners[index] else {
            continue;
        };
        roles[owner].insert(index, Role::Defined);
        for &used in &node.references {
            let is_read = node.weight > 0 && borrowed_sizes[used].is_some();
            if is_read {
                borrow_constants(plan, &borrowed_sizes, used, &mut roles[owner]);
            } else {
                roles[owner].entry(used).or_insert(Role::Declared);
            }
        }
    }
    if moment == Moment::BeforeTail {
        for index in (0..nodes.len()).filter(|&index| affects_library_calls(nodes[index].global)) {
            for roles in &mut roles {
                roles.entry(index).or_insert(Role::Declared);
            }
        }
    }
    let restore_definitions = |(partition, roles): (usize, FxHashMap<usize, Role>)| {
        let is_owned = move |index: usize| plan.owners[index] == Some(partition);
        let roles = roles.into_iter();
        roles
            .map(|(index, role)| (index, if is_owned(index) { Role::Defined } else { role }))
            .collect()
    };
    roles
        .into_iter()
        .enumerate()
        .map(restore_definitions)
        .collect()
}

/// The size of node `index`, if it is a constant that a partition may have a copy of.
fn get_borrowed_size(plan: &Plan, index: usize, moment: Moment, sharing: &Sharing) -> Option<u64> {
    let node = &plan.graph.nodes[index];
    let global = node.global;
    let is_constant = global.kind() == Kind::Variable
        && global.is_constant()
        && global.has_definitive_initializer()
        && node.block_owners.is_empty()
        && !node
            .references
            .iter()
            .any(|&used| plan.ties.is_confined[used]);
    // Instruction selection still turns a copy from plain data into immediates.
    let is_useful = || {
        moment == Moment::BeforeTail
            || (sharing.is_combined() && global.get_plain_initializer().is_some())
    };
    (is_constant && is_useful())
        .then(|| global.size())
        .filter(|&size| size <= MOST_BORROWED_BYTES)
}

/// Borrows `root`, and within a budget the constants that it points to, nearest first.
fn borrow_constants(
    plan: &Plan,
    borrowed_sizes: &[Option<u64>],
    root: usize,
    roles: &mut FxHashMap<usize, Role>,
) {
    let (mut queue, mut budget) = (std::collections::VecDeque::from([root]), MOST_NESTED_BYTES);
    while let Some(index) = queue.pop_front() {
        if roles.insert(index, Role::Borrowed) == Some(Role::Borrowed) {
            continue;
        }
        for &used in &plan.graph.nodes[index].references {
            roles.entry(used).or_insert(Role::Declared);
            // Every vtable points to type information, which only the C++ runtime reads.
            if let Some(remainder) =
                borrowed_sizes[used].and_then(|size| budget.checked_sub(size.max(1)))
                && !plan.graph.nodes[used].global.name().starts_with(b"_ZTI")
            {
                budget = remainder;
                queue.push_back(used);
            }
        }
    }
}

/// Whether a pass that creates a call to the library function of this name would find something
/// other than the declaration that it would create by itself.
pub fn affects_library_calls(global: Global) -> bool {
    llvm::is_library_function(&global.name())
        && !(global.kind() == Kind::Function
            && global.is_declaration()
            && global.linkage() == Linkage::External
            && global.has_library_prototype())
}

/// Metadata may lead to these from anywhere, as a template's argument does. Where nothing else
/// uses one, the receiving side drops it again, so it need not be shared.
pub fn declare_what_metadata_names(plan: &Plan, roles: &mut [Roles]) {
    let graph = &plan.graph;
    // A tie through `!associated` is one such use, but it keeps both ends in one partition.
    let associates: FxHashSet<_> = graph
        .emitted()
        .filter_map(|(_, node)| node.global.associate())
        .collect();
    for (number, node) in graph.nodes.iter().enumerate() {
        if node.global.uses_in_metadata()
            > usize::from(node.is_emitted && associates.contains(&node.global))
        {
            roles
                .iter_mut()
                .for_each(|roles| _ = roles.entry(number).or_insert(Role::Named));
        }
    }
}
