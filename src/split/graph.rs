//! A module's globals, numbered in its order, with what each one refers to.

use rustc_hash::FxHashMap;

use crate::asm;
use crate::llvm::{Global, Kind, Module, UsedList};

pub struct Node<'m> {
    pub global: Global<'m>,
    /// Whether one partition must define it.
    pub is_emitted: bool,
    /// Its instructions, if it is emitted.
    pub weight: usize,
    pub references: Vec<usize>,
    /// The functions whose block addresses it takes.
    pub block_owners: Vec<usize>,
    pub asm: Vec<InlineAsm>,
}

pub struct InlineAsm {
    pub text: Vec<u8>,
    /// The globals that are passed to it.
    pub operands: Vec<usize>,
}

pub struct Graph<'m> {
    pub nodes: Vec<Node<'m>>,
    numbers: FxHashMap<Global<'m>, usize>,
}

impl<'m> Graph<'m> {
    /// Leaves out the two lists of used globals, which each partition gets its own share of.
    pub fn new(module: &'m Module) -> Self {
        let lists = [UsedList::Linker, UsedList::Compiler].map(|list| module.find(list.name()));
        let mut globals = module.globals();
        globals.retain(|&global| !lists.contains(&Some(global)));
        let numbers: FxHashMap<_, _> = globals.iter().copied().zip(0..).collect();
        let number = |globals: Vec<Global>| globals.iter().map(|global| numbers[global]).collect();
        // Writing partitions may turn a relative vtable's entry for an alias into one for its target.
        let seen_through: FxHashMap<_, _> = globals
            .iter()
            .filter(|global| global.kind() == Kind::Alias && global.has_local_equivalent())
            .filter_map(|&alias| Some((alias, alias.target()?)))
            .collect();
        let node = |global: Global<'m>| {
            let (mut body, is_emitted) = (global.body(), global.is_emitted());
            let targets: Vec<_> = body
                .references
                .iter()
                .filter_map(|used| seen_through.get(used))
                .collect();
            body.references.extend(targets);
            Node {
                global,
                is_emitted,
                weight: if is_emitted { body.instructions } else { 0 },
                references: number(body.references),
                block_owners: number(body.block_owners),
                asm: body
                    .asm
                    .iter()
                    .map(|call| InlineAsm {
                        text: asm::unescape(&call.text()),
                        operands: number(call.globals()),
                    })
                    .collect(),
            }
        };
        Self {
            nodes: globals.into_iter().map(node).collect(),
            numbers,
        }
    }

    pub fn number(&self, global: Global<'m>) -> usize {
        self.numbers[&global]
    }

    /// The nodes that need a partition, with their numbers.
    pub fn emitted(&self) -> impl Iterator<Item = (usize, &Node<'m>)> {
        self.nodes
            .iter()
            .enumerate()
            .filter(|(_, node)| node.is_emitted)
    }
}
