//! The merged sections.

use std::ops::{Index, IndexMut, Range};

use rayon::prelude::*;

use super::buffer::{Buffer, OutputFormat, ReferenceForm};
use super::section::{KINDS, Kind, store_integer};
use super::tables::{AbbreviationTable, AddressTable, StringTable};
use super::tree::{NodeIndex, Tree, Unit};
use super::unit::UnitWriter;
use super::{Error, Result, lookup};
use crate::combine::model::SectionId;

const MAX_GROUP_COUNT: usize = 16;
/// Below this, a group's own tables cost more space than its time is worth.
const MIN_NODES_PER_GROUP: usize = 1 << 15;

/// The DWARF 5 sections that hold a single table for all units of a group.
const TABLES: [Kind; 4] = [Kind::StrOffsets, Kind::Addr, Kind::Rnglists, Kind::Loclists];

pub struct Buffers(pub [Buffer; KINDS.len()]);

impl Index<Kind> for Buffers {
    type Output = Buffer;

    fn index(&self, kind: Kind) -> &Buffer {
        &self.0[kind as usize]
    }
}

impl IndexMut<Kind> for Buffers {
    fn index_mut(&mut self, kind: Kind) -> &mut Buffer {
        &mut self.0[kind as usize]
    }
}

/// The sections of a group of units.
pub struct Output<'a> {
    pub sections: Buffers,
    pub abbreviations: AbbreviationTable,
    pub strings: StringTable<'a>,
    pub line_strings: StringTable<'a>,
    pub addresses: AddressTable,
    /// Each node with its offset in the group's `.debug_info`.
    pub node_offsets: Vec<(NodeIndex, usize)>,
    /// The range of each unit in the group's `.debug_info`.
    pub unit_ranges: Vec<Range<usize>>,
}

/// Where the units and nodes were written.
pub struct Placement {
    /// For each unit, its group and its range in that group's `.debug_info`.
    pub units: Vec<(usize, Range<usize>)>,
    /// For each node, its offset in its group's `.debug_info`.
    pub node_offsets: Vec<usize>,
}

/// Returns the sections of each group, which get consecutive ids from `format.first_section`.
pub fn write_sections(tree: &Tree, format: OutputFormat) -> Result<Vec<Buffers>> {
    let get_format = |group| OutputFormat {
        first_section: SectionId(format.first_section.0 + group * KINDS.len()),
        ..format
    };
    let outputs: Vec<_> = (group_units(tree).into_par_iter().enumerate())
        .map(|(group, units)| write_group(tree, units, get_format(group)))
        .collect::<Result<_>>()?;

    let mut placement = Placement {
        units: Vec::new(),
        node_offsets: vec![0; tree.nodes.len()],
    };
    let mut groups = Vec::new();
    for (group, output) in outputs.into_iter().enumerate() {
        (placement.units).extend(output.unit_ranges.into_iter().map(|range| (group, range)));
        for (node, offset) in output.node_offsets {
            placement.node_offsets[node as usize] = offset;
        }
        groups.push(output.sections);
    }
    lookup::write_lookup_tables(tree, &placement, &mut groups)?;
    (groups.par_iter_mut().flat_map_iter(|group| &mut group.0))
        .try_for_each(|section| resolve_references(section, tree, &placement, get_format))?;
    Ok(groups)
}

/// Groups are written in parallel, and each has its own abbreviations, strings and addresses.
fn group_units<'t>(tree: &'t Tree) -> Vec<&'t [Unit]> {
    let node_limit = (tree.nodes.len() / MAX_GROUP_COUNT).max(MIN_NODES_PER_GROUP);
    let mut node_count = 0;
    let groups = tree.units.split_inclusive(|unit| {
        node_count += unit.node_count;
        let is_full = node_count > node_limit;
        if is_full {
            node_count = 0;
        }
        is_full
    });
    groups.collect()
}

fn write_group<'a>(tree: &Tree<'a>, units: &[Unit], format: OutputFormat) -> Result<Output<'a>> {
    let mut output = Output {
        sections: Buffers(KINDS.map(|_| Buffer::new(format))),
        abbreviations: AbbreviationTable::default(),
        strings: StringTable::default(),
        line_strings: StringTable::default(),
        addresses: AddressTable::default(),
        node_offsets: Vec::with_capacity(units.iter().map(|unit| unit.node_count).sum()),
        unit_ranges: Vec::new(),
    };
    let has_tables = format.encoding.version >= 5;
    let table_starts =
        has_tables.then(|| TABLES.map(|kind| write_table_header(kind, &mut output.sections[kind])));
    for unit in units {
        UnitWriter::write_unit(tree, unit, &mut output)?;
    }

    let sections = &mut output.sections;
    output.abbreviations.write(&mut sections[Kind::Abbrev]);
    output.strings.write_strings(&mut sections[Kind::Str]);
    (output.line_strings).write_strings(&mut sections[Kind::LineStr]);
    if let Some(starts) = table_starts {
        (output.strings).write_offsets(&mut sections[Kind::StrOffsets]);
        output.addresses.write(&mut sections[Kind::Addr]);
        for (kind, start) in TABLES.into_iter().zip(starts) {
            sections[kind].end_length(start);
        }
        // No attribute refers to a table of lists that has no list.
        for kind in [Kind::Rnglists, Kind::Loclists] {
            if sections[kind].len() == get_header_size(kind, format) {
                sections[kind].clear();
            }
        }
    }
    Ok(output)
}

fn write_table_header(kind: Kind, output: &mut Buffer) -> usize {
    let start = output.begin_table(5);
    let address_size = output.format.encoding.address_size;
    match kind {
        Kind::StrOffsets => output.write_bytes(&[0, 0]),
        Kind::Addr => output.write_bytes(&[address_size, 0]),
        // Attributes hold section offsets, so the array of list offsets has no entries.
        _ => output.write_bytes(&[address_size, 0, 0, 0, 0, 0]),
    }
    start
}

/// The offset of the first entry in the DWARF 5 table of this `kind`.
pub fn get_header_size(kind: Kind, format: OutputFormat) -> usize {
    let mut header = Buffer::new(format);
    write_table_header(kind, &mut header);
    header.len()
}

fn resolve_references(
    section: &mut Buffer,
    tree: &Tree,
    placement: &Placement,
    get_format: impl Fn(usize) -> OutputFormat,
) -> Result<()> {
    for reference in &section.references {
        let offset = placement.node_offsets[reference.node as usize];
        let target_unit = tree.nodes[reference.node as usize].unit as usize;
        let (group, unit_range) = &placement.units[target_unit];
        let unit_offset = (offset - unit_range.start) as u64;
        let field = &mut section.data[reference.offset..][..4];
        match reference.form {
            ReferenceForm::Relocation(index) => {
                section.relocations[index].target =
                    get_format(*group).get_section_start(Kind::Info);
                section.relocations[index].addend = offset as i64;
            }
            ReferenceForm::UnitOffset => store_integer(field, unit_offset, section.format.endian),
            ReferenceForm::PaddedUleb { unit } => {
                if unit != target_unit || unit_offset >> 28 != 0 {
                    return Err(Error::Unsupported("a base type out of range"));
                }
                for (index, byte) in field.iter_mut().enumerate() {
                    let continuation = if index < 3 { 0x80 } else { 0 };
                    *byte = (unit_offset >> (7 * index)) as u8 & 0x7f | continuation;
                }
            }
        }
    }
    Ok(())
}
