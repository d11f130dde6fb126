//! An output section under construction.

use std::ops::Range;

use gimli::leb128::write::Leb128;
use gimli::{Encoding, Format, RunTimeEndian};
use object::elf::RelocationType;

use super::section::{InputSection, Kind, store_integer};
use crate::combine::model::{Relocation, SectionId, Target};

/// What the output sections of a group of units have in common.
#[derive(Clone, Copy)]
pub struct OutputFormat {
    pub encoding: Encoding,
    pub endian: RunTimeEndian,
    /// The target's relocation type for an offset into a debug section.
    pub offset_relocation: RelocationType,
    /// The id that the group's first section will get. The others follow in the order of [`Kind`].
    pub first_section: SectionId,
}

impl OutputFormat {
    pub fn get_section_start(self, kind: Kind) -> Target {
        Target::Section(SectionId(self.first_section.0 + kind as usize))
    }
}

/// How a field encodes the position of a DIE.
#[derive(Clone, Copy)]
pub enum ReferenceForm {
    /// An offset from the start of the unit, of 4 bytes.
    UnitOffset,
    /// An offset from the start of this unit, as a ULEB128 that is padded to 4 bytes.
    PaddedUleb { unit: usize },
    /// The target and the addend of the relocation with this index.
    Relocation(usize),
}

/// A field that is filled in once every DIE has its offset.
pub struct Reference {
    pub offset: usize,
    pub node: u32,
    pub form: ReferenceForm,
}

pub struct Buffer {
    pub data: Vec<u8>,
    pub relocations: Vec<Relocation>,
    pub references: Vec<Reference>,
    pub format: OutputFormat,
}

impl Buffer {
    pub fn new(format: OutputFormat) -> Self {
        Self {
            data: Vec::new(),
            relocations: Vec::new(),
            references: Vec::new(),
            format,
        }
    }

    pub fn len(&self) -> usize {
        self.data.len()
    }

    pub fn offset_size(&self) -> usize {
        self.format.encoding.format.word_size().into()
    }

    pub fn address_size(&self) -> usize {
        self.format.encoding.address_size.into()
    }

    pub fn write_byte(&mut self, byte: u8) {
        self.data.push(byte);
    }

    pub fn write_bytes(&mut self, bytes: &[u8]) {
        self.data.extend_from_slice(bytes);
    }

    pub fn write_string(&mut self, string: &[u8]) {
        self.write_bytes(string);
        self.write_byte(0);
    }

    pub fn write_integer(&mut self, value: u64, size: usize) {
        // A copy of a constant size and a truncation are faster than a copy of `size` bytes.
        let bytes = match self.format.endian {
            RunTimeEndian::Little => value.to_le_bytes(),
            RunTimeEndian::Big => (value << (64 - 8 * size)).to_be_bytes(),
        };
        self.data.extend(bytes);
        self.data.truncate(self.len() - 8 + size);
    }

    #[inline]
    pub fn write_uleb(&mut self, value: u64) {
        match value {
            ..0x80 => self.write_byte(value as u8),
            _ => self.write_bytes(Leb128::unsigned(value).bytes()),
        }
    }

    pub fn write_sleb(&mut self, value: i64) {
        self.write_bytes(Leb128::signed(value).bytes());
    }

    fn write_relocated(&mut self, relocation: Relocation, size: usize) {
        let offset = self.len() as u64;
        self.relocations.push(Relocation {
            offset,
            ..relocation
        });
        self.write_integer(0, size);
    }

    pub fn write_address(&mut self, address: Relocation) {
        self.write_relocated(address, self.address_size());
    }

    /// Writes a relocated `offset` into the output section of this `kind`.
    pub fn write_section_offset(&mut self, kind: Kind, offset: usize) {
        let relocation = Relocation {
            offset: 0,
            kind: self.format.offset_relocation,
            target: self.format.get_section_start(kind),
            addend: offset as i64,
        };
        self.write_relocated(relocation, self.offset_size());
    }

    /// Declares that the next field refers to `node`.
    pub fn add_reference(&mut self, node: u32, form: ReferenceForm) {
        let offset = self.len();
        self.references.push(Reference { offset, node, form });
    }

    /// Copies `range` of `section` with its relocations.
    pub fn copy_from(&mut self, section: &InputSection, range: Range<usize>) {
        let shift = (self.len() as u64).wrapping_sub(range.start as u64);
        self.add_relocations(section.get_relocations(range.clone()), shift);
        self.write_bytes(&section.data[range]);
    }

    fn add_relocations(&mut self, relocations: &[Relocation], shift: u64) {
        self.relocations
            .extend(relocations.iter().map(|relocation| Relocation {
                offset: relocation.offset.wrapping_add(shift),
                ..*relocation
            }));
    }

    pub fn clear(&mut self) {
        self.data.clear();
        self.relocations.clear();
        self.references.clear();
    }

    pub fn append(&mut self, other: &Self) {
        let (shift, relocation_count) = (self.len(), self.relocations.len());
        self.add_relocations(&other.relocations, shift as u64);
        self.references
            .extend(other.references.iter().map(|reference| Reference {
                offset: reference.offset + shift,
                node: reference.node,
                form: match reference.form {
                    ReferenceForm::Relocation(index) => {
                        ReferenceForm::Relocation(index + relocation_count)
                    }
                    form => form,
                },
            }));
        self.write_bytes(&other.data);
    }

    /// Reserves a length field of the offset size, and returns what [`Self::end_length`] takes.
    pub fn begin_length(&mut self) -> usize {
        self.write_integer(0, self.offset_size());
        self.len()
    }

    /// Like [`Self::begin_length`], for the initial length and the version of a table.
    pub fn begin_table(&mut self, version: u16) -> usize {
        if self.format.encoding.format == Format::Dwarf64 {
            self.write_integer(u32::MAX.into(), 4);
        }
        let start = self.begin_length();
        self.write_integer(version.into(), 2);
        start
    }

    pub fn end_length(&mut self, start: usize) {
        let (length, field) = (self.len() - start, start - self.offset_size()..start);
        store_integer(&mut self.data[field], length as u64, self.format.endian);
    }
}
