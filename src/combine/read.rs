//! Reads the objects of partitions into one [`Object`].

use object::read::elf::{Crel, FileHeader, SectionHeader, SectionTable, Sym};
use object::{Endianness, FileKind, SectionIndex, elf};

use super::model::{
    Definition, Header, Object, Relocation, RelocationFormat, SHT_LLVM_ADDRSIG, Section, SectionId,
    Symbol, SymbolId, Target,
};
use super::{Result, addends};

type ReadResult<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Appends the sections and symbols of each of `partitions`. Names are not resolved yet.
pub fn read_objects<'data>(partitions: &[&'data [u8]]) -> Result<Object<'data>> {
    let mut object = None;
    for (partition, &data) in partitions.iter().enumerate() {
        match FileKind::parse(data) {
            Ok(FileKind::Elf32) => append::<elf::FileHeader32<_>>(&mut object, data, partition),
            _ => append::<elf::FileHeader64<_>>(&mut object, data, partition),
        }
        .map_err(|cause| format!("the object of partition {partition} is invalid: {cause}"))?;
    }
    object.ok_or_else(|| "there are no partitions".into())
}

fn append<'data, Elf: FileHeader<Endian = Endianness>>(
    object: &mut Option<Object<'data>>,
    data: &'data [u8],
    partition: usize,
) -> ReadResult {
    let file = Elf::parse(data)?;
    let endian = file.endian()?;
    let header = Header {
        is_64: file.is_type_64(),
        endian,
        machine: file.e_machine(endian),
        os_abi: file.e_ident().os_abi,
        abi_version: file.e_ident().abi_version,
        flags: file.e_flags(endian),
    };
    let object = object.get_or_insert_with(|| Object {
        header,
        sections: Vec::new(),
        symbols: Vec::new(),
        has_address_significance: false,
    });
    // An ifunc or a retained section selects the GNU ABI, and RISC-V's flags record used features.
    object.header.os_abi = object.header.os_abi.max(header.os_abi);
    object.header.flags.0 |= header.flags.0;

    let mut reader = Reader {
        object,
        file,
        data,
        partition,
        table: file.sections(endian, data)?,
        section_ids: Vec::new(),
        targets: Vec::new(),
    };
    reader.read_sections()?;
    reader.read_symbols()?;
    reader.read_references()
}

struct Reader<'a, 'data, Elf: FileHeader> {
    object: &'a mut Object<'data>,
    file: &'data Elf,
    data: &'data [u8],
    partition: usize,
    table: SectionTable<'data, Elf>,
    /// By section index in the file. `None` for a section that is not in the model.
    section_ids: Vec<Option<SectionId>>,
    /// By symbol index in the file.
    targets: Vec<Target>,
}

impl<Elf: FileHeader<Endian = Endianness>> Reader<'_, '_, Elf> {
    fn get_section_id(&self, index: usize) -> ReadResult<SectionId> {
        let id = self.section_ids.get(index).copied().flatten();
        Ok(id.ok_or_else(|| format!("section index {index} is invalid"))?)
    }

    fn get_target(&self, index: usize) -> ReadResult<Target> {
        let target = self.targets.get(index).copied();
        Ok(target.ok_or_else(|| format!("symbol index {index} is invalid"))?)
    }

    fn read_sections(&mut self) -> ReadResult {
        let endian = self.object.header.endian;
        for header in self.table.iter() {
            let kind = header.sh_type(endian);
            let is_generated = matches!(
                kind,
                elf::SHT_NULL
                    | elf::SHT_SYMTAB
                    | elf::SHT_SYMTAB_SHNDX
                    | elf::SHT_STRTAB
                    | elf::SHT_REL
                    | elf::SHT_RELA
                    | elf::SHT_CREL
                    | SHT_LLVM_ADDRSIG
            );
            let id = SectionId(self.object.sections.len());
            self.section_ids.push((!is_generated).then_some(id));
            if is_generated {
                continue;
            }
            let mut data = header.data(endian, self.data)?;
            if kind == elf::SHT_GROUP {
                data = data.get(..4).ok_or("a group section has no flags")?;
            }
            let size: u64 = header.sh_size(endian).into();
            self.object.sections.push(Section {
                flags: header.sh_flags(endian),
                alignment: header.sh_addralign(endian).into(),
                entry_size: header.sh_entsize(endian).into(),
                data: data.into(),
                zero_fill_size: if kind == elf::SHT_NOBITS { size } else { 0 },
                partition: self.partition,
                ..Section::new(self.table.section_name(endian, header)?, kind)
            });
        }
        Ok(())
    }

    fn read_symbols(&mut self) -> ReadResult {
        let endian = self.object.header.endian;
        let symbols = self.table.symbols(endian, self.data, elf::SHT_SYMTAB)?;
        self.targets.push(Target::None);
        for (index, symbol) in symbols.enumerate().skip(1) {
            let definition = match symbols.symbol_section(endian, symbol, index)? {
                Some(SectionIndex(index)) => Definition::Section(self.get_section_id(index)?),
                None if symbol.is_undefined(endian) => Definition::Undefined,
                None => Definition::Reserved(symbol.st_shndx(endian)),
            };
            if let (elf::STT_SECTION, Definition::Section(id)) = (symbol.st_type(), definition) {
                self.targets.push(Target::Section(id));
                continue;
            }
            let id = SymbolId(self.object.symbols.len());
            self.targets.push(Target::Symbol(id));
            self.object.symbols.push(Symbol {
                name: symbols.symbol_name(endian, symbol)?.into(),
                binding: symbol.st_bind(),
                kind: symbol.st_type(),
                other: symbol.st_other(),
                definition,
                value: symbol.st_value(endian).into(),
                size: symbol.st_size(endian).into(),
                is_address_significant: false,
                partition: self.partition,
                is_removed: false,
            });
        }
        Ok(())
    }

    /// Reads all that refers to a section or a symbol by its index.
    fn read_references(&mut self) -> ReadResult {
        let (endian, data) = (self.object.header.endian, self.data);
        let is_mips64el = self.file.is_mips64el(endian);
        for (SectionIndex(index), header) in self.table.enumerate() {
            let (link, info) = (header.sh_link(endian), header.sh_info(endian) as usize);
            if let Some((entries, _)) = header.rela(endian, data)? {
                let entries = entries.iter();
                let entries = entries.map(|entry| Ok(Crel::from_rela(entry, endian, is_mips64el)));
                self.read_relocations(info, RelocationFormat::Rela, entries)?;
            } else if let Some((entries, _)) = header.rel(endian, data)? {
                let entries = entries
                    .iter()
                    .map(|entry| Ok(Crel::from_rel(entry, endian)));
                self.read_relocations(info, RelocationFormat::Rel, entries)?;
            } else if let Some((entries, _)) = header.crel(endian, data)? {
                let has_addends = entries.is_rela();
                self.read_relocations(info, RelocationFormat::Crel { has_addends }, entries)?;
            } else if let Some((_, members)) = header.group(endian, data)? {
                let group = self.get_section_id(index)?;
                self.object[group].signature = self.get_target(info)?;
                for member in members {
                    if let Some(&Some(member)) = self.section_ids.get(member.get(endian) as usize) {
                        self.object[member].group = Some(group);
                    }
                }
            } else if header.sh_type(endian) == SHT_LLVM_ADDRSIG {
                self.object.has_address_significance = true;
                let mut indexes = header.data(endian, data)?;
                while !indexes.is_empty() {
                    let index = leb128::read::unsigned(&mut indexes)? as usize;
                    match self.get_target(index)? {
                        Target::Symbol(id) => self.object[id].is_address_significant = true,
                        Target::Section(id) => self.object[id].is_address_significant = true,
                        Target::None => {}
                    }
                }
            } else if header.sh_flags(endian).0 & elf::SHF_LINK_ORDER.0 != 0 && link != 0 {
                let id = self.get_section_id(index)?;
                self.object[id].link = Some(self.get_section_id(link as usize)?);
            }
        }
        Ok(())
    }

    fn read_relocations(
        &mut self,
        section_index: usize,
        format: RelocationFormat,
        entries: impl Iterator<Item = object::Result<Crel>>,
    ) -> ReadResult {
        let id = self.get_section_id(section_index)?;
        let mut relocations = Vec::with_capacity(entries.size_hint().0);
        for entry in entries {
            let entry = entry?;
            let mut relocation = Relocation {
                offset: entry.r_offset,
                kind: entry.r_type,
                target: self.get_target(entry.r_sym as usize)?,
                addend: entry.r_addend,
            };
            if !format.has_addends() {
                relocation.addend =
                    addends::load_addend(&self.object.header, &self.object[id].data, &relocation)
                        .ok_or("a relocation is outside its section")?;
            }
            relocations.push(relocation);
        }
        let section = &mut self.object[id];
        (section.relocations, section.relocation_format) = (relocations, format);
        Ok(())
    }
}
