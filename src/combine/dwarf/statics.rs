//! Giving the static variables of inlined functions their locations.
//!
//! From version 23 on, LLVM describes a function's static variable wherever it describes the
//! function, but only the partition that owns the variable has its location. If that partition has
//! just the function's out-of-line copy, the abstract copy from other partitions lacks the location.

use gimli::constants::*;
use rustc_hash::FxHashMap;

use super::Result;
use super::expression::{Expression, Storage};
use super::graph::Key;
use super::partition::{DieIndex, Partition};
use super::tree::{Source, Tree};

/// A variable's unit, its function's name, its own name, and its file and line.
type VariableKey<'a> = (u32, &'a [u8], &'a [u8], Key, u64);

pub fn complete_static_variables(tree: &mut Tree) -> Result<()> {
    let (mut definitions, mut unlocated) = (FxHashMap::default(), Vec::new());
    for (index, node) in tree.nodes.iter().enumerate() {
        let (partition, die) = (tree.get_partition(node.source), node.source.die);
        if partition.get_die(die).tag != DW_TAG_variable
            || !partition.has_attribute(die, &[DW_AT_name])
        {
            continue;
        }
        match partition.find_attribute(die, DW_AT_location) {
            None => unlocated.push(index),
            Some(location) if location.form == DW_FORM_exprloc => {
                let storage =
                    Expression::from_attribute(partition, die, &location).get_storage()?;
                if storage == Storage::Static
                    && let Some(key) = compute_variable_key(tree, node.unit, node.source)?
                {
                    // Variables that this key cannot tell apart are left alone.
                    let entry = definitions.entry(key).and_modify(|source| *source = None);
                    entry.or_insert(Some(node.source));
                }
            }
            Some(_) => {}
        }
    }
    for index in unlocated {
        let node = &tree.nodes[index];
        if let Some(key) = compute_variable_key(tree, node.unit, node.source)?
            && let Some(&Some(definition)) = definitions.get(&key)
        {
            tree.nodes[index].source = definition;
        }
    }
    Ok(())
}

/// `None` unless the variable is local to a function.
fn compute_variable_key<'a>(
    tree: &Tree<'a>,
    unit: u32,
    source: Source,
) -> Result<Option<VariableKey<'a>>> {
    let (partition, die) = (tree.get_partition(source), source.die);
    let mut scope = partition.get_die(die).parent;
    while partition.get_die(scope).tag == DW_TAG_lexical_block {
        scope = partition.get_die(scope).parent;
    }
    if partition.get_die(scope).tag == DW_TAG_subprogram
        && let Some(function) = find_function_name(partition, scope)?
        && let Some(name) = partition.find_string(die, DW_AT_name)?
        && let Some(file) = partition.find_attribute(die, DW_AT_decl_file)
        && let Some(line) = partition.find_attribute(die, DW_AT_decl_line)
    {
        let file = partition
            .get_fragment(die)
            .line_table
            .get_file(file.value)?;
        return Ok(Some((unit, function, name, file.key, line.value)));
    }
    Ok(None)
}

/// The linkage name of the function or of its declaration, or else the name.
fn find_function_name<'a>(partition: &Partition<'a>, die: DieIndex) -> Result<Option<&'a [u8]>> {
    if let Some(name) = partition.find_string(die, DW_AT_linkage_name)? {
        return Ok(Some(name));
    }
    match partition.find_attribute(die, DW_AT_specification) {
        Some(link) => find_function_name(partition, partition.get_referenced_die(die, &link)?),
        None => partition.find_string(die, DW_AT_name),
    }
}
