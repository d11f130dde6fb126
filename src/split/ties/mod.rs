//! Which globals must be in one partition for the program to stay the same.

mod by_asm;

use std::hash::Hash;

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::graph::{Graph, Node};
use super::roles::MOST_BORROWED_BYTES;
use crate::llvm::{Kind, Module};
use crate::statics;

/// Clang puts every dynamic initialiser here, and `.init_array` gives their order.
const STARTUP_SECTION: &[u8] = b".text.startup";

const STACK_MAP_INTRINSICS: [&str; 4] = [
    "llvm.experimental.stackmap",
    "llvm.experimental.patchpoint",
    "llvm.experimental.gc.statepoint",
    "llvm.experimental.deoptimize",
];

/// How much code one large constant may keep in one partition.
const MOST_TIED_INSTRUCTIONS: usize = 65536;

pub struct Ties {
    /// Sets of node numbers. The number after the last node stands for the module's asm.
    groups: UnionFind<usize>,
    /// The nodes that no other partition may refer to. All their users are tied to them.
    pub is_confined: Vec<bool>,
    /// The nodes that asm mentions, which must keep their names.
    pub is_named_in_asm: Vec<bool>,
    /// The module's asm that every partition needs.
    pub common_asm: Vec<u8>,
}

impl Ties {
    pub fn new(module: &Module, graph: &Graph, wrapped: &[Vec<u8>]) -> Self {
        let count = graph.nodes.len();
        let mut ties = Self {
            groups: UnionFind::new(count + 1),
            is_confined: vec![false; count],
            is_named_in_asm: vec![false; count],
            common_asm: Vec::new(),
        };
        // Stack tagging omits a variable that no callee overruns, which it learns from the callees'
        // bodies or from the ThinLTO index. A partition has neither.
        let has_tagged_stack = |node: &Node| {
            node.global.kind() == Kind::Function && node.global.has_attribute("sanitize_memtag")
        };
        if !statics::implicit(module).is_empty() || graph.nodes.iter().any(has_tagged_stack) {
            ties.tie_all();
        }
        ties.tie_by_structure(graph);
        ties.tie_by_debug_scope(graph);
        ties.tie_by_asm(module, graph);
        ties.tie_by_large_constants(graph);
        // The linker redirects undefined references only, so a split must not make new ones.
        for global in wrapped
            .iter()
            .filter_map(|name| module.find(name))
            .filter(|global| global.is_emitted())
        {
            ties.is_confined[graph.number(global)] = true;
        }
        for (user, node) in graph.emitted() {
            for &used in node
                .references
                .iter()
                .filter(|&&used| ties.is_confined[used])
            {
                ties.groups.union(user, used);
            }
        }
        ties
    }

    /// A number that the node shares with all that it is tied to.
    pub fn group(&mut self, node: usize) -> usize {
        self.groups.find_mut(node)
    }

    pub fn asm_group(&mut self) -> usize {
        self.group(self.is_confined.len())
    }

    /// Ties all nodes that have a key in common.
    pub fn tie_by<K: Hash + Eq>(&mut self, keyed: impl Iterator<Item = (K, usize)>) {
        let mut first = FxHashMap::default();
        for (key, node) in keyed {
            self.groups.union(*first.entry(key).or_insert(node), node);
        }
    }

    fn tie_all(&mut self) {
        self.tie_by((0..=self.is_confined.len()).map(|number| ((), number)));
    }

    fn tie_by_structure(&mut self, graph: &Graph) {
        // The linker keeps or drops a comdat whole.
        self.tie_by(
            graph
                .emitted()
                .filter_map(|(number, node)| Some((node.global.comdat()?, number))),
        );
        // Programs walk a section from its start to its stop, and may rely on the order.
        let sections = graph
            .emitted()
            .filter_map(|(number, node)| Some((node.global.section()?, number)));
        self.tie_by(sections.filter(|(section, _)| section != STARTUP_SECTION));
        // A linker script may gather several sections into one table, and asm may add to one.
        for (number, node) in graph.emitted() {
            if node.global.kind() == Kind::Variable && node.global.is_placed() {
                self.groups.union(graph.nodes.len(), number);
            }
        }

        // A runtime reads one table of stack maps, or of a garbage collector's frames.
        let has_recorder_name = |node: &Node| {
            node.global.is_declaration()
                && STACK_MAP_INTRINSICS
                    .iter()
                    .any(|prefix| node.global.name().starts_with(prefix.as_bytes()))
        };
        let is_recorder: Vec<_> = graph.nodes.iter().map(has_recorder_name).collect();
        let records_stack_map = |node: &Node| {
            let is_recorder = |&used: &usize| is_recorder[used];
            node.references.iter().any(is_recorder)
                || (node.global.kind() == Kind::Function && node.global.has_garbage_collector())
        };
        let recorded = graph.emitted().filter(|(_, node)| records_stack_map(node));
        self.tie_by(recorded.map(|(number, _)| ((), number)));

        for (number, node) in graph.emitted() {
            let global = node.global;
            let mut companions = node.block_owners.clone();
            companions.extend(global.associate().map(|associate| graph.number(associate)));
            match global.kind() {
                Kind::Alias | Kind::IFunc => {
                    companions.extend(&node.references);
                    // Elsewhere, the two names would look like variables that cannot overlap.
                    // And gold gives a global ifunc one address in code and another in data.
                    self.is_confined[number] = !global.has_function_type()
                        || (global.kind() == Kind::IFunc && global.is_local());
                }
                Kind::Variable
                    if matches!(&*global.name(), b"llvm.global_ctors" | b"llvm.global_dtors") =>
                {
                    // An entry is dropped if the object does not define its key.
                    companions.extend(
                        global
                            .field_of_each(2)
                            .into_iter()
                            .map(|key| graph.number(key)),
                    );
                }
                // These are never emitted, so there would be no symbol to refer to.
                Kind::Variable => {
                    self.is_confined[number] = global
                        .section()
                        .is_some_and(|name| name == b"llvm.metadata")
                }
                // `combine` could not remove it from its section, if it turned out to be dead.
                Kind::Function => {
                    let has_section = global.section().is_some_and(|name| name != STARTUP_SECTION);
                    self.is_confined[number] = global.is_local() && has_section;
                }
            }
            for companion in companions {
                self.groups.union(number, companion);
            }
        }
    }

    /// A constant that is too large to copy stays with its readers, so that their loads still fold.
    fn tie_by_large_constants(&mut self, graph: &Graph) {
        let is_large = |node: &Node| {
            let global = node.global;
            node.is_emitted
                && global.kind() == Kind::Variable
                && global.is_constant()
                && global.size() > MOST_BORROWED_BYTES
        };
        let constants = graph.emitted().filter(|(_, node)| is_large(node));
        let mut readers: FxHashMap<_, _> =
            constants.map(|(number, _)| (number, Vec::new())).collect();
        for (reader, node) in graph.emitted().filter(|(_, node)| node.weight > 0) {
            for used in &node.references {
                readers
                    .get_mut(used)
                    .into_iter()
                    .for_each(|readers| readers.push(reader));
            }
        }
        for (constant, readers) in readers {
            let weight: usize = readers
                .iter()
                .map(|&reader| graph.nodes[reader].weight)
                .sum();
            if weight <= MOST_TIED_INSTRUCTIONS {
                self.tie_by(
                    readers
                        .into_iter()
                        .chain([constant])
                        .map(|number| ((), number)),
                );
            }
        }
    }

    /// A debugger finds a function's static variable only in that function's description.
    fn tie_by_debug_scope(&mut self, graph: &Graph) {
        let described = graph.emitted().flat_map(|(number, node)| {
            node.global
                .descriptions()
                .into_iter()
                .map(move |description| (description, number))
        });
        self.tie_by(described.map(|(description, number)| {
            (
                description
                    .get_enclosing_subprogram()
                    .unwrap_or(description),
                number,
            )
        }));
    }
}
