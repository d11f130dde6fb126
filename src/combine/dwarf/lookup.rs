//! Merging the tables that find a unit by address or by name: `.debug_aranges` and the
//! `.debug_pubnames` family. Each holds one set of entries for each unit.

use std::collections::BTreeMap;
use std::ops::Range;

use gimli::Reader as _;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::Result;
use super::output::{Buffers, Placement};
use super::section::Kind;
use super::tree::{NO_NODE, Source, Tree};

/// The version in the header of all these tables.
const VERSION: u16 = 2;

/// The entries that a table holds for one fragment.
struct InputSet {
    /// The fragment's unit DIE.
    root: Source,
    /// The offset of its header.
    start: usize,
    /// The bytes after the unit's offset.
    body: Range<usize>,
}

pub fn write_lookup_tables(
    tree: &Tree,
    placement: &Placement,
    groups: &mut [Buffers],
) -> Result<()> {
    write_address_ranges(tree, placement, groups)?;
    let kinds = [
        Kind::Pubnames,
        Kind::Pubtypes,
        Kind::GnuPubnames,
        Kind::GnuPubtypes,
    ];
    (kinds.into_iter()).try_for_each(|kind| write_public_names(tree, kind, placement, groups))
}

fn read_sets(tree: &Tree, kind: Kind) -> Result<Vec<InputSet>> {
    let mut sets = Vec::new();
    for (index, partition) in (0..).zip(tree.partitions) {
        let (section, mut start) = (&partition.sections[kind], 0);
        while start < section.data.len() {
            let mut reader = section.read_from(start)?;
            let (length, format) = reader.read_initial_length()?;
            let end = section.get_offset(&reader) + length;
            reader.read_u16()?;
            let root = Source {
                partition: index,
                die: partition.find_fragment(reader.read_offset(format)?)?.root,
            };
            let body = section.get_offset(&reader)..end;
            sets.push(InputSet { root, start, body });
            start = end;
        }
    }
    Ok(sets)
}

fn get_unit(tree: &Tree, source: Source) -> usize {
    tree.nodes[tree.get_node(source) as usize].unit as usize
}

fn write_address_ranges(tree: &Tree, placement: &Placement, groups: &mut [Buffers]) -> Result<()> {
    let mut sets = read_sets(tree, Kind::Aranges)?;
    sets.sort_by_key(|set| get_unit(tree, set.root));
    for sets in sets.chunk_by(|one, other| get_unit(tree, one.root) == get_unit(tree, other.root)) {
        let (group, unit) = &placement.units[get_unit(tree, sets[0].root)];
        let buffer = &mut groups[*group][Kind::Aranges];
        let (address_size, entry_size) = (buffer.address_size(), 2 * buffer.address_size());
        let length = buffer.begin_table(VERSION);
        buffer.write_section_offset(Kind::Info, unit.start);
        buffer.write_bytes(&[address_size as u8, 0]);
        (buffer.data).resize(buffer.len().next_multiple_of(entry_size), 0);
        for set in sets {
            let section = &tree.get_partition(set.root).sections[Kind::Aranges];
            let header_size = (set.body.start + 2 - set.start).next_multiple_of(entry_size);
            // This omits the terminator, and the entries for removed code.
            for offset in (set.start + header_size..set.body.end).step_by(entry_size) {
                if section.get_address(offset).is_some() {
                    buffer.copy_from(section, offset..offset + entry_size);
                }
            }
        }
        buffer.data.resize(buffer.len() + entry_size, 0);
        buffer.end_length(length);
    }
    Ok(())
}

fn write_public_names(
    tree: &Tree,
    kind: Kind,
    placement: &Placement,
    groups: &mut [Buffers],
) -> Result<()> {
    let flags_size = usize::from(matches!(kind, Kind::GnuPubnames | Kind::GnuPubtypes));
    // For each unit, the flags and the node of each name.
    let mut units = BTreeMap::<usize, IndexMap<_, _, FxBuildHasher>>::new();
    for set in read_sets(tree, kind)? {
        let partition = tree.get_partition(set.root);
        let (unit_offset, format) = (
            partition.get_fragment(set.root.die).offset,
            partition.encoding.format,
        );
        units.entry(get_unit(tree, set.root)).or_default();
        let mut reader = partition.sections[kind].read_from(set.body.start)?;
        reader.read_length(format)?;
        while let offset @ 1.. = reader.read_offset(format)? {
            let flags = reader.split(flags_size)?.slice();
            let name = reader.read_null_terminated_slice()?.slice();
            let die = partition.find_die(unit_offset + offset)?;
            let source = Source { die, ..set.root };
            // The node may be in another unit than the DIE was.
            let node = tree.get_node(source);
            if node != NO_NODE {
                let names = units.entry(get_unit(tree, source)).or_default();
                names.entry(name).or_insert((flags, node));
            }
        }
    }

    for (unit, names) in units {
        let (group, unit) = &placement.units[unit];
        let buffer = &mut groups[*group][kind];
        let offset_size = buffer.offset_size();
        let length = buffer.begin_table(VERSION);
        buffer.write_section_offset(Kind::Info, unit.start);
        buffer.write_integer(unit.len() as u64, offset_size);
        for (name, (flags, node)) in names {
            let offset = placement.node_offsets[node as usize] - unit.start;
            buffer.write_integer(offset as u64, offset_size);
            buffer.write_bytes(flags);
            buffer.write_string(name);
        }
        buffer.write_integer(0, offset_size);
        buffer.end_length(length);
    }
    Ok(())
}
