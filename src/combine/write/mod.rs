//! Writes sections and symbols of an [`Object`] as a relocatable ELF file.

mod crel;
mod symbols;

use std::borrow::Cow;

use object::write::elf::{Encoder, FileHeader, FileHeaderLayout, Rel, SectionHeader};
use object::{Endian, Endianness, elf};
use rustc_hash::FxHashMap;

use super::model::{
    Object, RelocationFormat, SHT_LLVM_CALL_GRAPH_PROFILE, Section, SectionId, SymbolId,
};
use super::{Result, addends};

/// As in LLVM's objects, one table holds the names of sections and of symbols.
const STRING_TABLE_INDEX: u32 = 1;

/// Writes `sections` in the given order, each group before its first member. With `partition`, a
/// global that another partition defines is written as undefined.
pub fn write_object(
    object: &Object,
    sections: &[SectionId],
    symbols: &[SymbolId],
    partition: Option<usize>,
) -> Result<Vec<u8>> {
    let header = &object.header;
    let encoder = Encoder::new(header.endian, header.is_64, header.machine);
    let estimate =
        |&id: &SectionId| object[id].data.len() + object[id].relocations.len() * 24 + 256;
    let mut writer = Writer {
        object,
        encoder,
        file: Vec::with_capacity(sections.iter().map(estimate).sum::<usize>() + symbols.len() * 64),
        strings: vec![0],
        headers: vec![SectionHeader::default(); 2],
        section_indexes: vec![0; object.sections.len()],
        section_symbol_indexes: vec![0; object.sections.len()],
        symbol_indexes: vec![0; object.symbols.len()],
        group_members: FxHashMap::default(),
        symbol_table_index: 0,
        partition,
    };
    writer.file.resize(encoder.file_header_size() as usize, 0);
    let sections = writer.assign_section_indexes(sections);
    writer.write_symbol_table(&sections, symbols);
    for &id in &sections {
        writer.write_section(id)?;
    }
    if object.has_address_significance {
        writer.write_address_significance(&sections, symbols);
    }
    writer.finish()
}

struct Writer<'a, 'data> {
    object: &'a Object<'data>,
    encoder: Encoder<Endianness>,
    file: Vec<u8>,
    strings: Vec<u8>,
    headers: Vec<SectionHeader>,
    /// These three map ids to indexes in the file, with 0 for what the file lacks.
    section_indexes: Vec<u32>,
    section_symbol_indexes: Vec<u32>,
    symbol_indexes: Vec<u32>,
    group_members: FxHashMap<SectionId, Vec<u32>>,
    symbol_table_index: u32,
    partition: Option<usize>,
}

impl Writer<'_, '_> {
    /// Returns `sections` with their groups. Each is followed by its relocation section, if any.
    fn assign_section_indexes(&mut self, sections: &[SectionId]) -> Vec<SectionId> {
        let (object, mut ordered) = (self.object, Vec::new());
        let members = sections
            .iter()
            .filter(|&&id| object[id].kind != elf::SHT_GROUP);
        for id in members.flat_map(|&id| object[id].group.into_iter().chain([id])) {
            if self.section_indexes[id.0] != 0 {
                continue;
            }
            let start = self.headers.len() as u32;
            let end = start + 1 + u32::from(!object[id].relocations.is_empty());
            self.headers.resize(end as usize, SectionHeader::default());
            self.section_indexes[id.0] = start;
            if let Some(group) = object[id].group {
                self.group_members
                    .entry(group)
                    .or_default()
                    .extend(start..end);
            }
            ordered.push(id);
        }
        ordered
    }

    fn add_string(&mut self, text: &[u8]) -> u32 {
        let offset = self.strings.len() as u32;
        self.strings.extend(text);
        self.strings.push(0);
        offset
    }

    /// Aligns the file, and sets the header at `index` to describe what `write` appends.
    fn write_contents(
        &mut self,
        index: u32,
        header: SectionHeader,
        write: impl FnOnce(&mut Vec<u8>),
    ) {
        // Only the address needs a larger alignment, and padding for it could take gigabytes.
        let alignment = header.sh_addralign.clamp(1, 64) as usize;
        let start = self.file.len().next_multiple_of(alignment);
        self.file.resize(start, 0);
        write(&mut self.file);
        self.headers[index as usize] = SectionHeader {
            sh_offset: start as u64,
            sh_size: header.sh_size + (self.file.len() - start) as u64,
            ..header
        };
    }

    fn append_section(&mut self, name: &[u8], header: SectionHeader, data: &[u8]) -> u32 {
        let (index, sh_name) = (self.headers.len() as u32, self.add_string(name));
        self.headers.push(SectionHeader::default());
        self.write_contents(index, SectionHeader { sh_name, ..header }, |file| {
            file.extend(data)
        });
        index
    }

    fn write_section(&mut self, id: SectionId) -> Result {
        let (object, index) = (self.object, self.section_indexes[id.0]);
        let section = &object[id];
        let mut header = SectionHeader {
            sh_type: section.kind,
            sh_flags: section.flags,
            sh_size: section.zero_fill_size,
            sh_link: section.link.map_or(0, |link| self.section_indexes[link.0]),
            sh_info: self.get_symbol_index(section, section.signature)?,
            sh_addralign: section.alignment,
            sh_entsize: section.entry_size,
            ..SectionHeader::default()
        };
        if matches!(section.kind, elf::SHT_GROUP | SHT_LLVM_CALL_GRAPH_PROFILE) {
            header.sh_link = self.symbol_table_index;
        }
        let mut data = Cow::from(&*section.data);
        for member in self.group_members.remove(&id).into_iter().flatten() {
            data.to_mut().extend(object.header.endian.write_u32(member));
        }
        if !section.relocation_format.has_addends() {
            for relocation in &section.relocations {
                addends::store_addend(&object.header, data.to_mut(), relocation);
            }
        }
        if !section.relocations.is_empty() {
            self.write_relocations(section, index)?;
        }
        // The relocation section's prefix is already in the table, and shares this name.
        header.sh_name = self.add_string(&section.name);
        self.write_contents(index, header, |file| file.extend(&*data));
        Ok(())
    }

    fn write_relocations(&mut self, section: &Section, section_index: u32) -> Result {
        let (encoder, format) = (self.encoder, section.relocation_format);
        let mut entries = Vec::with_capacity(section.relocations.len());
        for relocation in &section.relocations {
            entries.push(Rel {
                r_offset: relocation.offset,
                r_sym: self.get_symbol_index(section, relocation.target)?,
                r_type: relocation.kind,
                r_addend: if format.has_addends() {
                    relocation.addend
                } else {
                    0
                },
            });
        }
        let mut header = SectionHeader {
            sh_name: self.strings.len() as u32,
            sh_flags: if section.group.is_some() {
                elf::SHF_GROUP
            } else {
                elf::SHF_INFO_LINK
            },
            sh_link: self.symbol_table_index,
            sh_info: section_index,
            ..encoder.relocation_section_header(format.has_addends())
        };
        self.strings.extend(match format {
            RelocationFormat::Rel => b".rel".as_slice(),
            RelocationFormat::Rela => b".rela",
            RelocationFormat::Crel { .. } => {
                (header.sh_type, header.sh_entsize, header.sh_addralign) = (elf::SHT_CREL, 1, 1);
                b".crel"
            }
        });
        self.write_contents(section_index + 1, header, |file| match format {
            RelocationFormat::Crel { has_addends } => {
                crel::encode_crel(&entries, has_addends, file)
            }
            _ => (entries.iter())
                .for_each(|entry| encoder.relocation(file, format.has_addends(), entry)),
        });
        Ok(())
    }

    fn finish(mut self) -> Result<Vec<u8>> {
        let (encoder, header) = (self.encoder, self.object.header);
        let table = SectionHeader {
            sh_name: self.add_string(b".strtab"),
            ..encoder.strtab_section_header()
        };
        let strings = std::mem::take(&mut self.strings);
        self.write_contents(STRING_TABLE_INDEX, table, |file| file.extend(&strings));

        let mut file = self.file;
        file.resize(file.len().next_multiple_of(8), 0);
        if u32::try_from(if header.is_64 {
            strings.len()
        } else {
            file.len()
        })
        .is_err()
        {
            return Err("the object exceeds the 4 GiB that ELF's offsets can address".into());
        }
        let layout = FileHeaderLayout {
            e_shoff: file.len() as u64,
            section_num: self.headers.len() as u32,
            shstrtab_index: STRING_TABLE_INDEX,
            ..FileHeaderLayout::default()
        };
        encoder.null_section_header(&mut file, &layout);
        for section in &self.headers[1..] {
            encoder.section_header(&mut file, section);
        }
        let header = FileHeader {
            os_abi: header.os_abi,
            abi_version: header.abi_version,
            e_type: elf::ET_REL,
            e_machine: header.machine,
            e_entry: 0,
            e_flags: header.flags,
        };
        let written = encoder.file_header(&mut file.as_mut_slice(), &header, &layout);
        written.map_err(|error| error.to_string())?;
        Ok(file)
    }
}
