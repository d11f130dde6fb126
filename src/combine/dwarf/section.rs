//! The debug sections of one partition, prepared for reading.

use std::borrow::Cow;
use std::ops::{Index, Range};

use gimli::{EndianSlice, Endianity, Reader as _, RunTimeEndian};

use super::{Error, Result};
use crate::combine::model::{Object, Relocation, Section, SectionId, Target};

pub type Reader<'a> = EndianSlice<'a, RunTimeEndian>;

/// The sections that the merge consumes and creates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Abbrev,
    Info,
    Aranges,
    Loc,
    Loclists,
    Ranges,
    Rnglists,
    Macinfo,
    Macro,
    StrOffsets,
    Str,
    Addr,
    Pubnames,
    Pubtypes,
    GnuPubnames,
    GnuPubtypes,
    Line,
    LineStr,
}

/// In the order of [`Kind`]'s variants.
pub const KINDS: [(Kind, &str); 18] = [
    (Kind::Abbrev, ".debug_abbrev"),
    (Kind::Info, ".debug_info"),
    (Kind::Aranges, ".debug_aranges"),
    (Kind::Loc, ".debug_loc"),
    (Kind::Loclists, ".debug_loclists"),
    (Kind::Ranges, ".debug_ranges"),
    (Kind::Rnglists, ".debug_rnglists"),
    (Kind::Macinfo, ".debug_macinfo"),
    (Kind::Macro, ".debug_macro"),
    (Kind::StrOffsets, ".debug_str_offsets"),
    (Kind::Str, ".debug_str"),
    (Kind::Addr, ".debug_addr"),
    (Kind::Pubnames, ".debug_pubnames"),
    (Kind::Pubtypes, ".debug_pubtypes"),
    (Kind::GnuPubnames, ".debug_gnu_pubnames"),
    (Kind::GnuPubtypes, ".debug_gnu_pubtypes"),
    (Kind::Line, ".debug_line"),
    (Kind::LineStr, ".debug_line_str"),
];

impl Kind {
    pub fn from_name(name: &[u8]) -> Option<Self> {
        let entry = KINDS.iter().find(|(_, known)| known.as_bytes() == name);
        entry.map(|&(kind, _)| kind)
    }
}

/// A section whose offsets into debug sections are resolved.
#[derive(Default)]
pub struct InputSection<'a> {
    pub data: Cow<'a, [u8]>,
    /// The relocations against live code and data, sorted by offset.
    relocations: Vec<Relocation>,
    endian: RunTimeEndian,
}

impl<'a> InputSection<'a> {
    fn new(
        object: &Object,
        section: &'a Section,
        layout: Layout,
        is_debug: impl Fn(SectionId) -> bool,
    ) -> Result<Self> {
        let mut data = Cow::Borrowed(&*section.data);
        let mut relocations = Vec::new();
        let mut previous = None;
        let has_address_pairs = matches!(
            Kind::from_name(&section.name),
            Some(Kind::Loc | Kind::Ranges)
        );
        for relocation in &section.relocations {
            if object.is_removed(relocation.target) {
                // Without its relocations, a pair of zeros would end the list.
                if has_address_pairs {
                    data.to_mut()[relocation.offset as usize] = 1;
                }
                continue;
            }
            let Some((_, value)) =
                locate_target(object, relocation).filter(|&(section, _)| is_debug(section))
            else {
                relocations.push(*relocation);
                continue;
            };
            // RISC-V and LoongArch encode a difference as two relocations at one offset.
            let value = match previous.replace((relocation.offset, value)) {
                Some((offset, minuend)) if offset == relocation.offset => {
                    minuend.wrapping_sub(value)
                }
                _ => value,
            };
            let start = relocation.offset as usize;
            let field = data.to_mut().get_mut(start..start + layout.offset_size);
            let field = field.ok_or(Error::Unsupported("a relocation outside its section"))?;
            store_integer(field, value, layout.endian);
        }
        relocations.sort_by_key(|relocation| relocation.offset);
        Ok(Self {
            data,
            relocations,
            endian: layout.endian,
        })
    }

    /// The reader extends to the end of the section, which [`Self::get_offset`] relies on.
    pub fn read_from(&self, offset: usize) -> Result<Reader<'_>> {
        let mut reader = Reader::new(&self.data, self.endian);
        reader.skip(offset)?;
        Ok(reader)
    }

    pub fn get_offset(&self, reader: &Reader) -> usize {
        self.data.len() - reader.len()
    }

    pub fn get_string(&self, offset: usize) -> Result<&[u8]> {
        let tail = self.read_from(offset)?.slice();
        let length = memchr::memchr(0, tail).ok_or(Error::Unsupported("an unterminated string"))?;
        Ok(&tail[..length])
    }

    /// Like [`Self::get_address`], but fast for the entry at `index` of a table without gaps.
    pub fn get_table_entry(&self, offset: usize, index: usize) -> Option<Relocation> {
        let entry = self.relocations.get(index).copied();
        (entry.filter(|entry| entry.offset == offset as u64)).or_else(|| self.get_address(offset))
    }

    pub fn get_relocations(&self, range: Range<usize>) -> &[Relocation] {
        let is_before = |offset| move |relocation: &Relocation| relocation.offset < offset as u64;
        let start = self.relocations.partition_point(is_before(range.start));
        let tail = &self.relocations[start..];
        let is_in_range = is_before(range.end);
        &tail[..tail.iter().take_while(|entry| is_in_range(entry)).count()]
    }

    /// `None` if the address at `offset` belonged to a removed section, and so has no relocation.
    pub fn get_address(&self, offset: usize) -> Option<Relocation> {
        self.get_relocations(offset..offset + 1).first().copied()
    }
}

/// How integers and section offsets are encoded in all partitions.
#[derive(Clone, Copy)]
pub struct Layout {
    pub endian: RunTimeEndian,
    /// 4, or 8 in DWARF64.
    pub offset_size: usize,
}

pub struct InputSections<'a>([InputSection<'a>; KINDS.len()]);

impl<'a> InputSections<'a> {
    /// `ids` holds one partition's sections, indexed by [`Kind`].
    pub fn new(object: &'a Object, ids: &[Option<SectionId>], layout: Layout) -> Result<Self> {
        let mut sections = Self(Default::default());
        for (section, id) in sections.0.iter_mut().zip(ids) {
            if let Some(id) = *id {
                let is_debug = |target| ids.contains(&Some(target));
                *section = InputSection::new(object, &object[id], layout, is_debug)?;
            }
        }
        Ok(sections)
    }
}

impl<'a> Index<Kind> for InputSections<'a> {
    type Output = InputSection<'a>;

    fn index(&self, kind: Kind) -> &Self::Output {
        &self.0[kind as usize]
    }
}

/// The section and the offset in it that `relocation` refers to.
pub fn locate_target(object: &Object, relocation: &Relocation) -> Option<(SectionId, u64)> {
    let base = match relocation.target {
        Target::Symbol(symbol) => object[symbol].value,
        Target::Section(_) | Target::None => 0,
    };
    let section = object.get_section_of(relocation.target)?;
    Some((section, base.wrapping_add_signed(relocation.addend)))
}

pub fn store_integer(field: &mut [u8], value: u64, endian: RunTimeEndian) {
    field.copy_from_slice(&value.to_le_bytes()[..field.len()]);
    if endian.is_big_endian() {
        field.reverse();
    }
}
