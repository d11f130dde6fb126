//! The records of `.eh_frame`, which refer to functions without keeping them alive.

use std::ops::Range;

use object::{Endian, Endianness};
use rustc_hash::FxHashMap;

use super::Result;
use super::manifest::Output;
use super::model::{Definition, Object, Relocation, Section, SectionId, SymbolId};

/// A record starts with its length. An FDE goes on with the distance back to its CIE, and then
/// with the address of its function.
const CIE_POINTER_OFFSET: usize = 4;
const FUNCTION_OFFSET: usize = 8;

pub struct Record {
    range: Range<usize>,
    /// The offset of its CIE, if it is an FDE.
    cie_offset: Option<usize>,
    /// The section of the code that it describes, if it is an FDE.
    pub function: Option<SectionId>,
    pub relocations: Vec<Relocation>,
}

pub fn is_eh_frame(section: &Section) -> bool {
    *section.name == *b".eh_frame"
}

fn read_word(endian: Endianness, data: &[u8], offset: usize) -> Option<usize> {
    Some(endian.read_u32(*data.get(offset..)?.first_chunk()?) as usize)
}

/// `None` if the section is not a sequence of records, which handwritten asm can cause.
pub fn parse_records(object: &Object, section: &Section) -> Option<Vec<Record>> {
    let (endian, data) = (object.header.endian, &*section.data);
    let (mut records, mut start) = (Vec::new(), 0);
    while start < data.len() {
        let range = start..start + CIE_POINTER_OFFSET + read_word(endian, data, start)?;
        let cie_offset = match read_word(endian, data.get(range.clone())?, CIE_POINTER_OFFSET) {
            None | Some(0) => None,
            Some(distance) => Some((start + CIE_POINTER_OFFSET).checked_sub(distance)?),
        };
        start = range.end;
        records.push(Record {
            range,
            cie_offset,
            function: None,
            relocations: Vec::new(),
        });
    }
    for relocation in &section.relocations {
        let offset = relocation.offset as usize;
        let index = records.partition_point(|record| record.range.end <= offset);
        let record = records.get_mut(index)?;
        if record.cie_offset.is_some() && offset == record.range.start + FUNCTION_OFFSET {
            record.function = record.function.or(object.get_section_of(relocation.target));
        }
        record.relocations.push(*relocation);
    }
    Some(records)
}

/// Gives each output file one `.eh_frame` that describes only the sections that remain.
pub fn merge_eh_frames(object: &mut Object, output: &Output) -> Result {
    let sections = object
        .iter_sections()
        .filter(|(_, section)| is_eh_frame(section));
    let sections: Vec<_> = sections
        .map(|(id, section)| (id, output.get_file_index(section.partition)))
        .collect();
    let symbols = object.iter_symbols();
    let symbols =
        symbols.filter(|(_, symbol)| symbol.section().is_some_and(|id| is_eh_frame(&object[id])));
    let symbols: Vec<_> = symbols.map(|(id, _)| id).collect();
    for file in sections.chunk_by(|one, other| one.1 == other.1) {
        merge_records(
            object,
            &Vec::from_iter(file.iter().map(|&(id, _)| id)),
            &symbols,
        )?;
    }
    Ok(())
}

/// Moves the records of sections `ids` into the first, without the FDEs of removed sections and
/// with one copy of each CIE that is still used. `symbols` are those that the sections define.
fn merge_records(object: &mut Object, ids: &[SectionId], symbols: &[SymbolId]) -> Result {
    let parse = |&id: &SectionId| Some((id, parse_records(object, &object[id])?));
    let inputs: Vec<_> = ids.iter().filter_map(parse).collect();
    let Some(&(head, _)) = inputs.first() else {
        return Ok(());
    };
    let endian = object.header.endian;
    let mut merged = MergedRecords::default();
    let (mut cie_starts, mut moved_symbols) = (FxHashMap::default(), Vec::new());
    for (id, records) in &inputs {
        let (section, mut new_starts) = (&object[*id], Vec::new());
        for record in records {
            new_starts.push(merged.data.len());
            let Some(cie_offset) = record.cie_offset else {
                if record.range.len() == CIE_POINTER_OFFSET {
                    // A terminator, which only handwritten code puts here.
                    merged.append(section, record);
                }
                continue;
            };
            if record
                .function
                .is_some_and(|function| object[function].is_removed)
            {
                continue;
            }
            let cie = records.binary_search_by_key(&cie_offset, |record| record.range.start);
            let cie = &records
                [cie.map_err(|_| format!("no CIE is at offset {cie_offset} of .eh_frame"))?];
            // A CIE has at most one reference, which is to its personality routine.
            let personality = cie
                .relocations
                .first()
                .map(|relocation| (relocation.target, relocation.addend));
            let key = (&section.data[cie.range.clone()], personality);
            let cie_start = *cie_starts
                .entry(key)
                .or_insert_with(|| merged.append(section, cie));
            let pointer = merged.append(section, record) + CIE_POINTER_OFFSET;
            merged.data[pointer..][..4]
                .copy_from_slice(&endian.write_u32((pointer - cie_start) as u32));
        }
        for &symbol in symbols
            .iter()
            .filter(|&&symbol| object[symbol].section() == Some(*id))
        {
            let index = records
                .partition_point(|record| record.range.start < object[symbol].value as usize);
            moved_symbols.push((
                symbol,
                new_starts.get(index).copied().unwrap_or(merged.data.len()),
            ));
        }
    }
    // Padding after the section would read as a terminator, so the last record absorbs it.
    let alignment = inputs
        .iter()
        .map(|&(id, _)| object[id].alignment)
        .fold(1, u64::max);
    if let Some(start) = merged
        .last_start
        .filter(|&start| merged.data.len() > start + CIE_POINTER_OFFSET)
    {
        merged
            .data
            .resize(merged.data.len().next_multiple_of(alignment as usize), 0);
        let length = (merged.data.len() - start - CIE_POINTER_OFFSET) as u32;
        merged.data[start..][..4].copy_from_slice(&endian.write_u32(length));
    }

    for (symbol, value) in moved_symbols {
        (object[symbol].definition, object[symbol].value) =
            (Definition::Section(head), value as u64);
    }
    for &(id, _) in &inputs {
        object[id].is_removed = id != head;
        if !object[id].relocations.is_empty() {
            object[head].relocation_format = object[id].relocation_format;
        }
    }
    let section = &mut object[head];
    (section.data, section.relocations, section.alignment) =
        (merged.data.into(), merged.relocations, alignment);
    Ok(())
}

#[derive(Default)]
struct MergedRecords {
    data: Vec<u8>,
    relocations: Vec<Relocation>,
    last_start: Option<usize>,
}

impl MergedRecords {
    /// Copies `record` from `section`, and returns its new offset.
    fn append(&mut self, section: &Section, record: &Record) -> usize {
        let start = *self.last_start.insert(self.data.len());
        self.data.extend(&section.data[record.range.clone()]);
        self.relocations
            .extend(record.relocations.iter().map(|relocation| Relocation {
                offset: relocation.offset - record.range.start as u64 + start as u64,
                ..*relocation
            }));
        start
    }
}
