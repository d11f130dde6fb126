//! Hashing the nodes of a directed graph that may have cycles.
//!
//! A node's key depends on its label and on the keys of its successors, in their order. It does not
//! depend on node numbers, on the order of traversal, or on nodes that it does not reach.

use std::ops::Range;

use xxhash_rust::xxh3::xxh3_128;

use super::Result;

pub type Key = u128;

/// Returns the label of a node, and appends its successors.
pub type Describe<'a> = dyn FnMut(u32, &mut Vec<u32>) -> Result<Key> + 'a;

const UNVISITED: u32 = u32::MAX;
const FINISHED: u32 = u32::MAX - 1;

/// The state of Tarjan's algorithm for strongly connected components.
pub struct Graph {
    /// For each node, its index in `stack`, or `UNVISITED`, or `FINISHED`.
    states: Vec<u32>,
    keys: Vec<Key>,
    /// The unfinished nodes, each with its range in `edges`.
    stack: Vec<(u32, Range<usize>)>,
    edges: Vec<u32>,
    bytes: Vec<u8>,
}

impl Graph {
    pub fn new(node_count: usize) -> Self {
        Self {
            states: vec![UNVISITED; node_count],
            keys: vec![0; node_count],
            stack: Vec::new(),
            edges: Vec::new(),
            bytes: Vec::new(),
        }
    }

    pub fn compute_key(&mut self, node: u32, describe: &mut Describe) -> Result<Key> {
        self.visit_node(node, describe)?;
        Ok(self.keys[node as usize])
    }

    /// Returns the lowest index in `stack` that `node` reaches, or `FINISHED`.
    /// It recurses along chains of types, as LLVM did when it emitted them.
    fn visit_node(&mut self, node: u32, describe: &mut Describe) -> Result<u32> {
        if self.states[node as usize] != UNVISITED {
            return Ok(self.states[node as usize]);
        }
        let (index, first_edge) = (self.stack.len() as u32, self.edges.len());
        self.states[node as usize] = index;
        self.keys[node as usize] = describe(node, &mut self.edges)?;
        self.stack.push((node, first_edge..self.edges.len()));

        let mut lowest = index;
        for edge in first_edge..self.edges.len() {
            lowest = lowest.min(self.visit_node(self.edges[edge], describe)?);
        }
        if lowest < index {
            return Ok(lowest);
        }
        self.hash_component(index as usize..self.stack.len());
        for (member, _) in self.stack.drain(index as usize..) {
            self.states[member as usize] = FINISHED;
        }
        self.edges.truncate(first_edge);
        Ok(FINISHED)
    }

    /// Replaces the labels of the component at `members` in `stack` by their keys.
    fn hash_component(&mut self, members: Range<usize>) {
        if members.len() == 1 {
            self.keys[self.stack[members.start].0 as usize] = self.hash_member(members.start);
            return;
        }
        // Each round tells apart the nodes that differ one edge further away.
        let (mut keys, mut class_count) = (Vec::with_capacity(members.len()), 0);
        loop {
            keys.clear();
            keys.extend(members.clone().map(|index| self.hash_member(index)));
            for ((member, _), &key) in self.stack[members.clone()].iter().zip(&keys) {
                self.keys[*member as usize] = key;
            }
            keys.sort_unstable();
            keys.dedup();
            if std::mem::replace(&mut class_count, keys.len()) == keys.len()
                || keys.len() == members.len()
            {
                break;
            }
        }
        // One more round records how the classes are connected.
        let digest = (members.clone())
            .map(|index| self.hash_member(index))
            .fold(0, Key::wrapping_add);
        for (member, _) in &self.stack[members] {
            self.keys[*member as usize] ^= digest;
        }
    }

    /// Hashes the current keys of the node at `index` in `stack` and of its successors.
    fn hash_member(&mut self, index: usize) -> Key {
        let (node, edges) = &self.stack[index];
        self.bytes.clear();
        for &node in [node].into_iter().chain(&self.edges[edges.clone()]) {
            self.bytes.extend(self.keys[node as usize].to_le_bytes());
        }
        xxh3_128(&self.bytes)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Each node's label and successors.
    type Nodes = Vec<(Key, Vec<u32>)>;

    fn generate_nodes() -> impl Strategy<Value = Nodes> {
        (1..12u32).prop_flat_map(|count| {
            let node = (0..2u128, prop::collection::vec(0..count, 0..3));
            prop::collection::vec(node, count as usize)
        })
    }

    fn compute_keys(nodes: &Nodes) -> Vec<Key> {
        let mut graph = Graph::new(nodes.len());
        let mut describe = |node: u32, edges: &mut Vec<u32>| {
            edges.extend(&nodes[node as usize].1);
            Ok(nodes[node as usize].0)
        };
        let keys = (0..nodes.len() as u32).map(|node| graph.compute_key(node, &mut describe));
        keys.collect::<Result<_>>().unwrap()
    }

    proptest! {
        #![proptest_config(crate::tests::seeded())]

        #[test]
        fn keys_do_not_depend_on_node_numbers(nodes in generate_nodes()) {
            let last = nodes.len() as u32 - 1;
            let renumber = |(label, edges): &(Key, Vec<u32>)| {
                (*label, edges.iter().map(|target| last - target).collect())
            };
            let mut keys = compute_keys(&nodes.iter().rev().map(renumber).collect());
            keys.reverse();
            prop_assert_eq!(keys, compute_keys(&nodes));
        }

        #[test]
        fn equal_keys_imply_equal_labels_and_successors(nodes in generate_nodes()) {
            let keys = compute_keys(&nodes);
            let mut contents = std::collections::BTreeMap::new();
            for ((label, edges), key) in nodes.iter().zip(&keys) {
                let successors: Vec<_> = edges.iter().map(|&target| keys[target as usize]).collect();
                let expected = contents.entry(key).or_insert((label, successors.clone()));
                prop_assert_eq!(&*expected, &(label, successors));
            }
        }
    }
}
