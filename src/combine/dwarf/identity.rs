//! Keys that are equal for the copies of one entity in different partitions.
//!
//! A DIE's key hashes the graph that it reaches through its references, its parent and the children
//! that define it, such as members and parameters. Other children, such as methods and nested
//! types, are left out, because each partition has only those that it uses. Types can be cyclic, so
//! a strongly connected component is hashed as a whole.
//!
//! A C++ class that only one partition defines, and the declarations of that class, are keyed by
//! their qualified name.

use bstr::ByteSlice;
use gimli::constants::*;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

use super::Result;
use super::graph::{Graph, Key};
use super::partition::{DieIndex, Partition};
use super::section::Kind;

/// The attributes that tie a DIE to machine code. Such a DIE has no copy in another partition.
pub const CODE_ATTRIBUTES: [DwAt; 4] = [
    DW_AT_low_pc,
    DW_AT_ranges,
    DW_AT_call_return_pc,
    DW_AT_call_pc,
];

#[derive(Clone, Copy, Default)]
pub struct Identity {
    /// Meaningless if `is_unique`.
    pub key: Key,
    /// Whether it describes machine code, or is inside a DIE that does.
    pub is_unique: bool,
    /// Whether one copy serves all units. Otherwise each unit keeps its own.
    pub is_shared: bool,
}

/// Returns the identity of each DIE of each partition.
pub fn identify_dies(partitions: &[Partition]) -> Result<Vec<Vec<Identity>>> {
    let names: Vec<_> = (partitions.par_iter().map(hash_qualified_names)).collect::<Result<_>>()?;
    let mut definition_counts = FxHashMap::<Key, usize>::default();
    for (partition, names) in partitions.iter().zip(&names) {
        for (&die, &name) in names {
            if !partition.has_attribute(die, &[DW_AT_declaration]) {
                *definition_counts.entry(name).or_default() += 1;
            }
        }
    }
    let identify = |(index, (partition, names)): (usize, (&Partition, &FxHashMap<_, _>))| {
        let is_keyed_by_name = |die| {
            is_class(partition.get_die(die).tag)
                && names.get(&die).is_some_and(|name| {
                    definition_counts.get(name) == Some(&1)
                        || partition.has_attribute(die, &[DW_AT_declaration])
                })
        };
        let mut identities = classify_dies(partition, names);
        let mut graph = Graph::new(partition.dies.len());
        let mut describer = Describer {
            partition,
            partition_index: index,
            label: Vec::new(),
        };
        for die in 0..identities.len() as DieIndex {
            if !identities[die as usize].is_unique {
                identities[die as usize].key = graph.compute_key(die, &mut |die, edges| {
                    let is_unique = identities[die as usize].is_unique;
                    describer.describe(die, is_unique, is_keyed_by_name(die), edges)
                })?;
            }
        }
        Ok(identities)
    };
    let inputs = partitions.par_iter().zip(&names);
    inputs.enumerate().map(identify).collect()
}

fn is_class(tag: DwTag) -> bool {
    matches!(
        tag,
        DW_TAG_class_type | DW_TAG_structure_type | DW_TAG_union_type
    )
}

/// Covers the unit DIEs, namespaces and classes whose names mean the same in every unit.
fn hash_qualified_names(partition: &Partition) -> Result<FxHashMap<DieIndex, Key>> {
    let fragments = partition.fragments.iter();
    let roots = fragments.filter(|fragment| fragment.has_one_definition_rule);
    let mut pending: Vec<_> = roots.map(|fragment| (fragment.root, 0)).collect();
    let mut names = FxHashMap::default();
    while let Some((scope, scope_name)) = pending.pop() {
        names.insert(scope, scope_name);
        for child in partition.iter_children(scope) {
            let tag = partition.get_die(child).tag;
            if (tag == DW_TAG_namespace || is_class(tag))
                && let Some(name) = partition.find_string(child, DW_AT_name)?
            {
                let qualified = [&Key::to_le_bytes(scope_name), name].concat();
                pending.push((child, xxh3_128(&qualified)));
            }
        }
    }
    Ok(names)
}

/// Sets everything but the keys.
fn classify_dies(partition: &Partition, names: &FxHashMap<DieIndex, Key>) -> Vec<Identity> {
    let mut identities = vec![Identity::default(); partition.dies.len()];
    for (index, die) in (0..).zip(&partition.dies) {
        if die.parent == index {
            continue;
        }
        if identities[die.parent as usize].is_unique {
            identities[index as usize].is_unique = true;
        } else if partition.has_attribute(index, &CODE_ATTRIBUTES) {
            identities[index as usize].is_unique = true;
            // Code must stay in the unit whose ranges cover it.
            let mut ancestor = index;
            while let parent = partition.get_die(ancestor).parent
                && parent != ancestor
            {
                identities[parent as usize].is_shared = false;
                ancestor = parent;
            }
        } else {
            let is_shareable = match die.tag {
                DW_TAG_subprogram => partition.has_attribute(index, &[DW_AT_declaration]),
                DW_TAG_enumeration_type
                | DW_TAG_typedef
                | DW_TAG_pointer_type
                | DW_TAG_reference_type
                | DW_TAG_rvalue_reference_type
                | DW_TAG_ptr_to_member_type
                | DW_TAG_const_type
                | DW_TAG_volatile_type
                | DW_TAG_restrict_type
                | DW_TAG_array_type
                | DW_TAG_subroutine_type => true,
                tag => is_class(tag),
            };
            identities[index as usize].is_shared = is_shareable
                && !is_class(partition.get_die(die.parent).tag)
                && names.contains_key(&die.parent);
        }
    }
    identities
}

struct Describer<'a> {
    partition: &'a Partition<'a>,
    partition_index: usize,
    label: Vec<u8>,
}

impl Describer<'_> {
    /// Returns a hash of the DIE's own content, and appends the DIEs that its key depends on.
    fn describe(
        &mut self,
        index: DieIndex,
        is_unique: bool,
        is_keyed_by_name: bool,
        edges: &mut Vec<DieIndex>,
    ) -> Result<Key> {
        let (partition, label) = (self.partition, &mut self.label);
        let die = partition.get_die(index);
        if is_unique {
            return Ok((self.partition_index as Key) << 32 | Key::from(index));
        }
        let is_root = |index| partition.get_die(index).parent == index;
        if !is_root(die.parent) {
            edges.push(die.parent);
        }

        label.clear();
        label.extend(die.tag.0.to_le_bytes());
        let mut name_has_arguments = false;
        for attribute in partition.iter_attributes(index) {
            let is_ignored = match attribute.name {
                DW_AT_name => false,
                _ if is_keyed_by_name => true,
                // Only the partition that owns a variable has its value.
                DW_AT_const_value | DW_AT_linkage_name => die.tag == DW_TAG_variable,
                DW_AT_location => true,
                DW_AT_object_pointer => true,
                _ => is_root(index) && attribute.is_fragment_specific(),
            };
            if is_ignored {
                continue;
            }
            label.extend(attribute.name.0.to_le_bytes());
            if attribute.is_reference() {
                edges.push(partition.get_referenced_die(index, &attribute)?);
            } else if attribute.is_string() {
                let string = partition.get_string(index, &attribute)?;
                name_has_arguments = is_keyed_by_name && string.contains_str("<");
                label.extend(string);
                label.push(0);
            } else if attribute.is_file_index() {
                let line_table = &partition.get_fragment(index).line_table;
                label.extend(line_table.get_file(attribute.value)?.key.to_le_bytes());
            } else {
                label.extend(attribute.value.to_le_bytes());
                label.extend(&partition.sections[Kind::Info].data[attribute.range]);
            }
        }

        let is_defining = |child, child_tag| match die.tag {
            DW_TAG_compile_unit | DW_TAG_namespace | DW_TAG_module => false,
            // A partition that holds only a function's static variable omits its parameters.
            DW_TAG_subprogram => partition.has_attribute(index, &[DW_AT_declaration]),
            _ if is_keyed_by_name => !name_has_arguments && is_template_parameter(child_tag),
            DW_TAG_lexical_block => {
                matches!(child_tag, DW_TAG_variable | DW_TAG_lexical_block)
            }
            // Before DWARF 5, a static member is a declared `DW_TAG_member`.
            tag if is_class(tag) && child_tag == DW_TAG_member => {
                !partition.has_attribute(child, &[DW_AT_declaration])
            }
            tag if is_class(tag) => {
                is_template_parameter(child_tag)
                    || matches!(child_tag, DW_TAG_inheritance | DW_TAG_variant_part)
            }
            DW_TAG_enumeration_type => child_tag == DW_TAG_enumerator,
            _ => true,
        };
        let children = partition.iter_children(index);
        edges.extend(children.filter(|&child| is_defining(child, partition.get_die(child).tag)));
        Ok(xxh3_128(label))
    }
}

fn is_template_parameter(tag: DwTag) -> bool {
    matches!(
        tag,
        DW_TAG_template_type_parameter
            | DW_TAG_template_value_parameter
            | DW_TAG_GNU_template_template_param
            | DW_TAG_GNU_template_parameter_pack
    )
}
