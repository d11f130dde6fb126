//! The merged units as trees whose nodes refer to input DIEs.

use gimli::constants::*;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Result;
use super::callees::{find_function_definitions, get_callee_stub_name};
use super::dead::{Liveness, compute_liveness};
use super::graph::Key;
use super::identity::Identity;
use super::partition::{DieIndex, Partition};
use crate::combine::model::Object;

/// An index into [`Tree::nodes`].
pub type NodeIndex = u32;

/// What [`Tree::get_node`] returns for a DIE that is omitted.
pub const NO_NODE: NodeIndex = NodeIndex::MAX;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Source {
    pub partition: u32,
    pub die: DieIndex,
}

pub struct Node {
    /// The DIE that supplies its attributes.
    pub source: Source,
    /// An index into [`Tree::units`].
    pub unit: u32,
    pub children: Vec<NodeIndex>,
    /// Whether its function was removed, so that the attributes for code must be omitted.
    pub is_stripped: bool,
    /// The DIE that was last merged into it.
    last_match: Source,
}

pub struct Unit {
    pub root: NodeIndex,
    /// The unit DIEs of its fragments.
    pub fragments: Vec<Source>,
    pub node_count: usize,
}

pub struct Tree<'a> {
    pub partitions: &'a [Partition<'a>],
    pub units: Vec<Unit>,
    pub nodes: Vec<Node>,
    /// For each partition, the node of each DIE.
    node_indices: Vec<Vec<NodeIndex>>,
    /// Nodes by their key mixed with their scope. As bytes, an entry needs no padding.
    known_nodes: FxHashMap<[u8; size_of::<Key>()], NodeIndex>,
    /// The nodes whose source changed from a declaration to a definition.
    completed_nodes: Vec<NodeIndex>,
}

impl<'a> Tree<'a> {
    pub fn build(
        object: &Object,
        partitions: &'a [Partition<'a>],
        identities: &[Vec<Identity>],
    ) -> Result<Self> {
        let all_identities = identities.iter().flatten();
        let keyed_count = all_identities
            .filter(|identity| !identity.is_unique)
            .count();
        let mut tree = Self {
            partitions,
            units: Vec::new(),
            nodes: Vec::with_capacity(identities.iter().map(Vec::len).sum()),
            node_indices: Vec::new(),
            known_nodes: FxHashMap::with_capacity_and_hasher(keyed_count / 4, FxBuildHasher),
            completed_nodes: Vec::new(),
        };
        let definitions = find_function_definitions(object, partitions)?;
        let mut redirections = Vec::new();
        for (index, (partition, identities)) in (0..).zip(partitions.iter().zip(identities)) {
            tree.node_indices.push(Vec::with_capacity(identities.len()));
            let liveness = compute_liveness(partition)?;
            for (die, identity) in (0..).zip(identities) {
                let source = Source {
                    partition: index,
                    die,
                };
                let liveness = liveness.get(die as usize).unwrap_or(&Liveness::Live);
                let node = if *liveness == Liveness::Removed {
                    NO_NODE
                } else if identity.is_unique {
                    let node = tree.add_node(source);
                    tree.nodes[node as usize].is_stripped = *liveness == Liveness::Stripped;
                    node
                } else if let Some(name) = get_callee_stub_name(partition, die)?
                    && let Some(&definition) = definitions.get(name)
                {
                    redirections.push((source, definition));
                    NO_NODE
                } else if partition.has_fixed_children(partition.get_die(die).parent) {
                    tree.merge_by_position(source)
                } else {
                    tree.merge_by_key(source, identity)
                };
                tree.node_indices[index as usize].push(node);
            }
        }
        for (stub, definition) in redirections {
            tree.node_indices[stub.partition as usize][stub.die as usize] =
                tree.get_node(definition);
        }
        tree.restore_member_order();
        Ok(tree)
    }

    pub fn get_node(&self, source: Source) -> NodeIndex {
        self.node_indices[source.partition as usize][source.die as usize]
    }

    pub fn get_partition(&self, source: Source) -> &'a Partition<'a> {
        &self.partitions[source.partition as usize]
    }

    /// `NO_NODE` for a unit DIE.
    fn get_parent(&self, source: Source) -> NodeIndex {
        match self.get_partition(source).get_die(source.die).parent {
            die if die == source.die => NO_NODE,
            die => self.get_node(Source { die, ..source }),
        }
    }

    fn add_node(&mut self, source: Source) -> NodeIndex {
        let (node, parent) = (self.nodes.len() as NodeIndex, self.get_parent(source));
        let unit = if let Some(parent) = self.nodes.get_mut(parent as usize) {
            parent.children.push(node);
            parent.unit
        } else {
            self.units.push(Unit {
                root: node,
                fragments: Vec::new(),
                node_count: 0,
            });
            self.units.len() as u32 - 1
        };
        self.units[unit as usize].node_count += 1;
        self.nodes.push(Node {
            source,
            unit,
            children: Vec::new(),
            is_stripped: false,
            last_match: source,
        });
        node
    }

    /// Avoids the hash table for parameters, which are most of a C++ program's repeated DIEs.
    fn merge_by_position(&mut self, source: Source) -> NodeIndex {
        let partition = self.get_partition(source);
        let siblings = partition.iter_children(partition.get_die(source.die).parent);
        let position = siblings
            .take_while(|&sibling| sibling != source.die)
            .count();
        let known = self.nodes[self.get_parent(source) as usize]
            .children
            .get(position);
        known.copied().unwrap_or_else(|| self.add_node(source))
    }

    fn merge_by_key(&mut self, source: Source, identity: &Identity) -> NodeIndex {
        let (partition, parent) = (self.get_partition(source), self.get_parent(source));
        let die = partition.get_die(source.die);
        let is_member = !matches!(
            partition.get_die(die.parent).tag,
            DW_TAG_compile_unit | DW_TAG_namespace
        );
        let scope = if identity.is_shared { NO_NODE } else { parent };
        let mut key = identity.key ^ Key::from(scope) << 64;
        let node = loop {
            let new_node = self.nodes.len() as NodeIndex;
            let node = *self
                .known_nodes
                .entry(key.to_le_bytes())
                .or_insert(new_node);
            if node == new_node {
                break self.add_node(source);
            }
            let known = self.nodes[node as usize].source;
            // String literals of one line and size have equal keys.
            if self.has_location(source) && self.has_location(known) {
                break self.add_node(source);
            }
            // Equal siblings, such as two empty blocks, match in their order.
            let previous = self.nodes[node as usize].last_match;
            if is_member
                && previous.partition == source.partition
                && partition.get_die(previous.die).parent == die.parent
            {
                key = key.wrapping_add(1);
                continue;
            }
            self.nodes[node as usize].last_match = source;
            if self.is_declaration(known) && !self.is_declaration(source) {
                self.completed_nodes.push(node);
                self.nodes[node as usize].source = source;
            } else if self.has_storage(source) {
                self.nodes[node as usize].source = source;
            }
            break node;
        };
        if parent == NO_NODE {
            let unit = self.nodes[node as usize].unit;
            self.units[unit as usize].fragments.push(source);
        }
        node
    }

    fn has_location(&self, source: Source) -> bool {
        self.has_storage(source)
            && (self.get_partition(source)).has_attribute(source.die, &[DW_AT_location])
    }

    fn is_declaration(&self, source: Source) -> bool {
        (self.get_partition(source)).has_attribute(source.die, &[DW_AT_declaration])
    }

    /// Whether it is the definition of a variable, in the partition that owns the variable.
    fn has_storage(&self, source: Source) -> bool {
        let partition = self.get_partition(source);
        partition.get_die(source.die).tag == DW_TAG_variable
            && partition.has_attribute(source.die, &[DW_AT_location, DW_AT_const_value])
            && !self.is_declaration(source)
    }

    /// Puts the children of a class's definition first, in the order of the source code.
    fn restore_member_order(&mut self) {
        for node in std::mem::take(&mut self.completed_nodes) {
            let source = self.nodes[node as usize].source;
            let children = self.get_partition(source).iter_children(source.die);
            let mut ordered: IndexSet<_, FxBuildHasher> = children
                .map(|die| self.get_node(Source { die, ..source }))
                .filter(|&child| child != NO_NODE)
                .collect();
            ordered.extend(&self.nodes[node as usize].children);
            self.nodes[node as usize].children = Vec::from_iter(ordered);
        }
    }
}
