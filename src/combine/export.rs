//! Writes partitions as separate objects, for a link that asks for a number of them.

use object::elf;

use super::model::{Object, SectionId, SymbolId, Target};
use super::{Result, write};

/// Makes each local that another partition refers to a hidden global whose name ends in `suffix`.
pub fn export_shared_symbols(object: &mut Object, suffix: &str) {
    for section in object.sections.iter().filter(|section| !section.is_removed) {
        for target in section.iter_targets() {
            if let Target::Symbol(SymbolId(index)) = target
                && let symbol = &mut object.symbols[index]
                && symbol.is_local()
                && symbol.section().is_some()
                && symbol.partition != section.partition
            {
                // An `@` would start a version, and linkers discard names that start with `.L`.
                let name = symbol.name.strip_prefix(b".L").unwrap_or(&symbol.name);
                let name = name
                    .iter()
                    .map(|&byte| if byte == b'@' { b'.' } else { byte });
                symbol.name = name.chain(suffix.bytes()).collect();
                symbol.binding = elf::STB_GLOBAL;
                symbol.other = symbol.other.with_visibility(elf::STV_HIDDEN);
            }
        }
    }
}

/// Writes `sections` to one object for each of `partition_count` partitions.
pub fn write_partitions(
    object: &Object,
    sections: &[SectionId],
    partition_count: usize,
) -> Result<Vec<Vec<u8>>> {
    let mut files = vec![(Vec::new(), Vec::new()); partition_count];
    for (id, symbol) in object.iter_symbols() {
        files[symbol.partition].1.push(id);
    }
    for &id in sections {
        let section = &object[id];
        let (sections, symbols) = &mut files[section.partition];
        sections.push(id);
        let signature = section.group.map(|group| object[group].signature);
        for target in section.iter_targets().chain(signature) {
            if let Target::Symbol(symbol) = target
                && object[symbol].partition != section.partition
            {
                symbols.push(symbol);
            }
        }
    }
    let write_file = |(partition, (sections, mut symbols)): (usize, (Vec<_>, Vec<_>))| {
        symbols.sort_unstable();
        symbols.dedup();
        write::write_object(object, &sections, &symbols, Some(partition))
    };
    files.into_iter().enumerate().map(write_file).collect()
}
