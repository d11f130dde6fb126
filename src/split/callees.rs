//! What alias analysis learns about a call from the callee's body, which only the whole module has.

use super::Plan;
use super::facts::is_contained;
use crate::llvm::{Global, Kind};

/// Whether `GlobalsAA` may show that a call does not touch a variable in the whole module, and
/// could not in the caller's partition.
pub fn hides_callee_effects(plan: &Plan) -> bool {
    let nodes = &plan.graph.nodes;
    let functions = || {
        plan.graph
            .emitted()
            .filter(|(_, node)| node.global.kind() == Kind::Function)
    };
    // LLVM gives up on all calls if one local function has its address taken, as in most programs.
    if functions().any(|(_, node)| node.global.is_local() && node.global.has_address_taken()) {
        return false;
    }
    let list_callees = |caller: usize| {
        let references = nodes[caller].references.iter().copied();
        references.filter(|&used| nodes[used].global.has_function_type())
    };
    let mut callers = vec![Vec::new(); nodes.len()];
    for (caller, _) in functions() {
        list_callees(caller).for_each(|callee| callers[callee].push(caller));
    }
    let mark_callers = |is_source: &dyn Fn(usize) -> bool| {
        let mut is_marked = vec![false; nodes.len()];
        let mut pending: Vec<_> = (0..nodes.len()).filter(|&index| is_source(index)).collect();
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut is_marked[index], true) {
                pending.extend(&callers[index]);
            }
        }
        is_marked
    };
    let is_foreign = |caller: usize, callee: usize| {
        nodes[callee].is_emitted && plan.owners[callee] != plan.owners[caller]
    };
    let reaches_unknown = mark_callers(&|index| has_unknown_effects(nodes[index].global));
    let leaves_partition =
        mark_callers(&|index| list_callees(index).any(|callee| is_foreign(index, callee)));

    let is_contained: Vec<_> = nodes.iter().map(|node| is_contained(node.global)).collect();
    functions().any(|(caller, node)| {
        node.references.iter().any(|&used| is_contained[used])
            && list_callees(caller).any(|callee| {
                !reaches_unknown[callee] && (is_foreign(caller, callee) || leaves_partition[callee])
            })
    })
}

/// Whether a call to `callee` may write any variable, for all that LLVM knows of its body.
fn has_unknown_effects(callee: Global) -> bool {
    match callee.kind() {
        Kind::Function if callee.is_emitted() => callee.is_interposable(),
        Kind::Function => {
            !(callee.only_reads_memory()
                || (callee.has_attribute("nocallback") && callee.has_attribute("nosync")))
        }
        Kind::Alias | Kind::IFunc => true,
        Kind::Variable => false,
    }
}
