//! Writes the symbol table, and the table that lists symbols by their indexes in it.

use bstr::ByteSlice;
use object::write::elf::{SectionHeader, Sym};
use object::{Endian, elf};

use super::{STRING_TABLE_INDEX, Writer};
use crate::combine::Result;
use crate::combine::model::{Definition, SHT_LLVM_ADDRSIG, Section, SectionId, SymbolId, Target};

const NULL_SYMBOL: Sym = Sym {
    section: None,
    st_name: 0,
    st_info: elf::SymbolInfo(0),
    st_other: elf::SymbolOther(0),
    st_shndx: elf::SHN_UNDEF,
    st_value: 0,
    st_size: 0,
};

impl Writer<'_, '_> {
    pub(super) fn write_symbol_table(&mut self, sections: &[SectionId], symbols: &[SymbolId]) {
        let object = self.object;
        let mut needs_symbol = vec![false; object.sections.len()];
        for &id in sections {
            needs_symbol[id.0] |= object[id].is_address_significant;
            for target in object[id].iter_targets() {
                if let Target::Section(section) = target {
                    needs_symbol[section.0] = true;
                }
            }
        }
        let (locals, globals): (Vec<SymbolId>, Vec<SymbolId>) =
            symbols.iter().partition(|&&id| object[id].is_local());
        let file_count = locals
            .iter()
            .take_while(|&&id| object[id].kind == elf::STT_FILE)
            .count();
        let (files, locals) = locals.split_at(file_count);

        let mut entries = vec![NULL_SYMBOL];
        self.add_symbols(files, &mut entries);
        for id in sections.iter().filter(|id| needs_symbol[id.0]) {
            self.section_symbol_indexes[id.0] = entries.len() as u32;
            entries.push(Sym {
                section: Some(self.section_indexes[id.0]),
                st_info: elf::STB_LOCAL | elf::STT_SECTION,
                ..NULL_SYMBOL
            });
        }
        self.add_symbols(locals, &mut entries);
        let local_count = entries.len() as u32;
        self.add_symbols(&globals, &mut entries);

        let (mut table, mut extended_indexes, encoder) = (Vec::new(), Vec::new(), self.encoder);
        for entry in &entries {
            let index = encoder.symbol(&mut table, entry).unwrap_or(0);
            extended_indexes.extend(encoder.endian().write_u32(index));
        }
        let header = encoder.symtab_section_header(STRING_TABLE_INDEX, local_count);
        self.symbol_table_index = self.append_section(b".symtab", header, &table);
        if extended_indexes.iter().any(|&byte| byte != 0) {
            let header = encoder.symtab_shndx_section_header(self.symbol_table_index);
            self.append_section(b".symtab_shndx", header, &extended_indexes);
        }
    }

    fn add_symbols(&mut self, symbols: &[SymbolId], entries: &mut Vec<Sym>) {
        for &id in symbols {
            let symbol = &self.object[id];
            let mut entry = Sym {
                section: None,
                st_name: self.add_string(&symbol.name),
                st_info: symbol.binding | symbol.kind,
                st_other: symbol.other,
                st_shndx: elf::SHN_UNDEF,
                st_value: symbol.value,
                st_size: symbol.size,
            };
            let is_foreign =
                !symbol.is_local() && self.partition.is_some_and(|own| own != symbol.partition);
            match symbol.definition {
                Definition::Undefined => {}
                _ if is_foreign => {
                    let is_tls = symbol.kind == elf::STT_TLS;
                    entry.st_info = elf::STB_GLOBAL
                        | if is_tls {
                            elf::STT_TLS
                        } else {
                            elf::STT_NOTYPE
                        };
                    (entry.st_value, entry.st_size) = (0, 0);
                    if self.object.header.machine == elf::EM_PPC64 {
                        entry.st_other = symbol.other.ppc64_with_local(0);
                    }
                }
                Definition::Reserved(index) => entry.st_shndx = index,
                Definition::Section(section) => {
                    entry.section = Some(self.section_indexes[section.0])
                }
            }
            self.symbol_indexes[id.0] = entries.len() as u32;
            entries.push(entry);
        }
    }

    pub(super) fn get_symbol_index(&self, user: &Section, target: Target) -> Result<u32> {
        let (index, name) = match target {
            Target::None => return Ok(0),
            Target::Symbol(id) => (self.symbol_indexes[id.0], &self.object[id].name),
            Target::Section(id) => (self.section_symbol_indexes[id.0], &self.object[id].name),
        };
        if index == 0 {
            let (user, name) = (user.name.as_bstr(), name.as_bstr());
            return Err(format!(
                "section {user} refers to {name}, which was discarded"
            ));
        }
        Ok(index)
    }

    pub(super) fn write_address_significance(
        &mut self,
        sections: &[SectionId],
        symbols: &[SymbolId],
    ) {
        let symbols = symbols
            .iter()
            .filter(|&&id| self.object[id].is_address_significant);
        let sections = sections
            .iter()
            .filter(|&&id| self.object[id].is_address_significant);
        let mut data = Vec::new();
        for index in (symbols.map(|id| self.symbol_indexes[id.0]))
            .chain(sections.map(|id| self.section_symbol_indexes[id.0]))
        {
            leb128::write::unsigned(&mut data, index.into()).expect("a Vec accepts every write");
        }
        let header = SectionHeader {
            sh_type: SHT_LLVM_ADDRSIG,
            sh_flags: elf::SHF_EXCLUDE,
            sh_link: self.symbol_table_index,
            sh_addralign: 1,
            ..SectionHeader::default()
        };
        self.append_section(b".llvm_addrsig", header, &data);
    }
}
