//! Which partition defines each global.

use rustc_hash::FxHashMap;

use super::graph::Graph;
use super::policy::{self, Request};
use super::ranges::{self, Item};
use super::ties::Ties;
use super::{classes, debug, names};
use crate::config::CodeOptions;
use crate::llvm::{Module, UnitShare, trace};
use crate::stable_hash::stable_hash;

pub struct Plan<'m> {
    pub(super) graph: Graph<'m>,
    pub(super) ties: Ties,
    /// For each node that is emitted, its partition.
    pub(super) owners: Vec<Option<usize>>,
    /// The partition that has the module's asm.
    pub(super) asm_owner: usize,
    /// What the last partitions hold, which have no code.
    pub(super) classes: Vec<UnitShare<'m>>,
    /// Whether `combine` will merge the partitions' compile units.
    pub(super) merges_debug_info: bool,
    count: usize,
}

impl<'m> Plan<'m> {
    /// `None` means that the module stays whole.
    pub fn new(
        module: &'m Module,
        code: &CodeOptions,
        request: Request,
        wrapped: &[Vec<u8>],
    ) -> Option<Self> {
        let _span = trace::span("Plan", "");
        let graph = Graph::new(module);
        let size = match request {
            Request::Count(_) => 0,
            Request::Size(size) => size,
            Request::Automatic(phase) => {
                policy::automatic_size(&graph, phase, !module.compile_units().is_empty())?
            }
        };
        // Like LLVMgold's, the objects of `lto-partitions=` have compile units of their own.
        let is_separate = matches!(request, Request::Count(_));
        let merges_debug_info = !is_separate && debug::can_merge_units(code, module);
        let mut ties = Ties::new(module, &graph, wrapped);
        if !is_separate && !merges_debug_info {
            ties.tie_by(debug::find_unit_members(module, &graph).into_iter());
        }
        let groups: Vec<_> = (0..graph.nodes.len())
            .map(|node| ties.group(node))
            .collect();

        let (items, item_of_group) = items(&graph, &groups);
        let ranges = match request {
            Request::Count(count) => ranges::by_count(&items, count),
            _ => ranges::by_size(&items, size),
        };
        if ranges.len() < 2 {
            return None;
        }
        let partition_of_item: Vec<_> = ranges
            .iter()
            .enumerate()
            .flat_map(|(number, range)| range.clone().map(move |_| number))
            .collect();
        let mut placed: Vec<_> = item_of_group
            .iter()
            .map(|item| item.map(|item| partition_of_item[item]))
            .collect();
        place_data(&graph, &groups, &mut placed);

        let owner = |(node, &group): (&super::graph::Node, &usize)| {
            node.is_emitted.then(|| placed[group].unwrap_or(0))
        };
        let owners = graph.nodes.iter().zip(&groups).map(owner).collect();
        let asm_owner = placed[ties.asm_group()].unwrap_or(0);
        let classes = match request {
            Request::Count(_) => Vec::new(),
            _ => classes::gather(module),
        };
        Some(Self {
            graph,
            ties,
            owners,
            asm_owner,
            merges_debug_info,
            count: ranges.len() + classes.len(),
            classes,
        })
    }

    pub fn len(&self) -> usize {
        self.count
    }
}

/// The groups that hold code, in the module's order, which keeps a source file's functions together.
fn items(graph: &Graph, groups: &[usize]) -> (Vec<Item>, Vec<Option<usize>>) {
    let (mut items, mut item_of_group) = (Vec::new(), vec![None; groups.len() + 1]);
    let mut previous_unit = None;
    for (number, node) in graph.emitted().filter(|(_, node)| node.weight > 0) {
        let item = *item_of_group[groups[number]].get_or_insert_with(|| {
            // A cut inside a compile unit repeats its types, so one between two units ranks first.
            let unit = node.global.compile_unit().or(previous_unit);
            let is_inside_unit = std::mem::replace(&mut previous_unit, unit) == unit;
            let hash = stable_hash(&names::stem(&node.global.name()));
            items.push(Item {
                weight: 0,
                rank: hash >> 1 | u64::from(is_inside_unit) << 63,
            });
            items.len() - 1
        });
        items[item].weight += node.weight;
    }
    (items, item_of_group)
}

/// Puts each group without code in the first partition that reaches it.
fn place_data(graph: &Graph, groups: &[usize], placed: &mut [Option<usize>]) {
    let mut members = FxHashMap::<usize, Vec<usize>>::default();
    let mut pending = Vec::new();
    for (number, _) in graph.emitted() {
        match placed[groups[number]] {
            Some(partition) => pending.push((partition, number)),
            None => members.entry(groups[number]).or_default().push(number),
        }
    }
    pending.sort_by(|one, other| other.cmp(one));
    while let Some((partition, user)) = pending.pop() {
        for &used in &graph.nodes[user].references {
            if let Some(members) = members.remove(&groups[used]) {
                placed[groups[used]] = Some(partition);
                pending.extend(members.into_iter().map(|member| (partition, member)));
            }
        }
    }
}
