//! Keeps gold from forgetting the size of a common symbol.
//!
//! gold records the size and alignment that native objects ask for in the bitcode's own entry for
//! the symbol. The first of our objects to mention the name replaces that entry, and inherits
//! them only if it too calls the symbol common. So we make every mention an empty common.

use std::mem::offset_of;

use ingot_lto::Resolution;
use object::read::elf::{FileHeader, SectionHeader, Sym};
use object::{Endian, Endianness, elf};
use rustc_hash::FxHashSet;

use super::claim::Claimed;
use super::host::Host;

/// The common symbols that bitcode defines and that native objects may define too.
pub struct Commons(FxHashSet<Vec<u8>>);

impl Commons {
    pub fn new(host: &Host, files: &[Claimed], resolutions: &[Option<Vec<Resolution>>]) -> Self {
        let files = files
            .iter()
            .zip(resolutions)
            .filter(|_| host.quirks.forgets_common_sizes);
        let symbols = files.flat_map(|(file, resolutions)| {
            file.input
                .symbols()
                .iter()
                .zip(resolutions.iter().flatten())
        });
        let shared = symbols.filter(|(symbol, resolution)| {
            resolution.prevailing && resolution.visible_to_regular && symbol.common().is_some()
        });
        Self(shared.map(|(symbol, _)| symbol.name().to_vec()).collect())
    }

    /// Anything but an ELF object is left alone.
    pub fn mend(&self, object: &mut [u8]) {
        type Sym64 = elf::Sym64<Endianness>;
        type Sym32 = elf::Sym32<Endianness>;
        if !self.0.is_empty() {
            self.mend_as::<elf::FileHeader64<Endianness>>(
                object,
                offset_of!(Sym64, st_info),
                offset_of!(Sym64, st_shndx),
                offset_of!(Sym64, st_value),
            );
            self.mend_as::<elf::FileHeader32<Endianness>>(
                object,
                offset_of!(Sym32, st_info),
                offset_of!(Sym32, st_shndx),
                offset_of!(Sym32, st_value),
            );
        }
    }

    fn mend_as<Elf: FileHeader<Endian = Endianness>>(
        &self,
        object: &mut [u8],
        info_at: usize,
        section_at: usize,
        value_at: usize,
    ) -> Option<()> {
        const GLOBAL_OBJECT: u8 = 0x11;
        const COMMON: u16 = 0xfff2;
        let header = Elf::parse(&*object).ok()?;
        let endian = header.endian().ok()?;
        let sections = header.sections(endian, &*object).ok()?;
        let symbols = sections.symbols(endian, &*object, elf::SHT_SYMTAB).ok()?;
        let (table, _) = sections
            .section(symbols.section())
            .ok()?
            .file_range(endian)?;
        let mentions = symbols.iter().enumerate().filter(|(_, symbol)| {
            symbol.is_undefined(endian)
                && symbols
                    .symbol_name(endian, symbol)
                    .is_ok_and(|name| self.0.contains(name))
        });
        let mentions: Vec<_> = mentions
            .map(|(number, _)| table as usize + number * size_of::<Elf::Sym>())
            .collect();
        let common = if endian.is_big_endian() {
            COMMON.to_be_bytes()
        } else {
            COMMON.to_le_bytes()
        };
        // The value of a common symbol is its alignment, and lld rejects 0.
        let low_byte_at = value_at
            + if endian.is_big_endian() {
                size_of::<Elf::Word>() - 1
            } else {
                0
            };
        for symbol in mentions {
            object[symbol + low_byte_at] = 1;
            object[symbol + info_at] = GLOBAL_OBJECT;
            object[symbol + section_at..][..common.len()].copy_from_slice(&common);
        }
        Some(())
    }
}
