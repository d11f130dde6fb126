//! Finding the definition of a function that a call site names in another partition.
//!
//! The caller's partition has only a stub for it: a declaration with the symbol as its linkage name.

use gimli::constants::*;
use object::elf;
use rustc_hash::FxHashMap;

use super::Result;
use super::lists::find_function_start;
use super::partition::{DieIndex, Partition};
use super::section::locate_target;
use super::tree::Source;
use crate::combine::model::Object;

/// The symbol name, if the DIE at `index` is a stub.
pub fn get_callee_stub_name<'a>(
    partition: &Partition<'a>,
    index: DieIndex,
) -> Result<Option<&'a [u8]>> {
    let die = partition.get_die(index);
    if die.tag != DW_TAG_subprogram
        || die.end != index + 1
        || !partition.has_attribute(index, &[DW_AT_declaration])
        || partition.has_attribute(index, &[DW_AT_decl_line, DW_AT_type])
        || partition.get_die(die.parent).tag != DW_TAG_compile_unit
    {
        return Ok(None);
    }
    let linkage_name = partition.find_string(index, DW_AT_linkage_name)?;
    Ok(linkage_name.or(partition.find_string(index, DW_AT_name)?))
}

/// The DIE that describes the code of each function, by symbol name.
pub fn find_function_definitions<'o>(
    object: &'o Object,
    partitions: &[Partition],
) -> Result<FxHashMap<&'o [u8], Source>> {
    let mut by_address = FxHashMap::default();
    for (index, partition) in (0..).zip(partitions) {
        for die in 0..partition.dies.len() as DieIndex {
            if partition.is_function_with_code(die)
                && let Some(address) = find_function_start(partition, die)?
                && let Some(location) = locate_target(object, &address)
            {
                let partition = index;
                by_address.insert(location, Source { partition, die });
            }
        }
    }
    // The lowest bit of an Arm function symbol selects Thumb mode.
    let mode_mask = u64::from(object.header.machine == elf::EM_ARM);
    let symbols = object.iter_symbols().map(|(_, symbol)| symbol);
    let definitions = symbols
        .filter(|symbol| symbol.kind == elf::STT_FUNC)
        .filter_map(|symbol| {
            let source = by_address.get(&(symbol.section()?, symbol.value & !mode_mask))?;
            Some((&*symbol.name, *source))
        });
    Ok(definitions.collect())
}
