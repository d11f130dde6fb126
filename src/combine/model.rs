//! A relocatable ELF object in memory.
//!
//! Symbol tables, string tables, relocation sections and section symbols are not in the model: the
//! reader resolves them and the writer creates them. Ids stay valid until the object is written,
//! because an entry is only ever marked as removed.

use std::borrow::Cow;
use std::ops::{Index, IndexMut};

use object::{Endianness, elf};

pub const SHT_LLVM_ADDRSIG: elf::SectionType = elf::SectionType(0x6fff_4c03);
pub const SHT_LLVM_SYMPART: elf::SectionType = elf::SectionType(0x6fff_4c05);
pub const SHT_LLVM_CALL_GRAPH_PROFILE: elf::SectionType = elf::SectionType(0x6fff_4c09);
/// `R_*_NONE`, which is 0 on every target.
pub const R_NONE: elf::RelocationType = elf::RelocationType(0);

/// An index into [`Object::sections`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SectionId(pub usize);

/// An index into [`Object::symbols`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SymbolId(pub usize);

#[derive(Clone, Debug, PartialEq)]
pub struct Object<'data> {
    pub header: Header,
    pub sections: Vec<Section<'data>>,
    pub symbols: Vec<Symbol<'data>>,
    /// Whether it has `.llvm_addrsig`, which lists the symbols with `is_address_significant`.
    pub has_address_significance: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Header {
    pub is_64: bool,
    pub endian: Endianness,
    pub machine: elf::Machine,
    pub os_abi: elf::OsAbi,
    pub abi_version: u8,
    pub flags: elf::FileFlags,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Section<'data> {
    pub name: Cow<'data, [u8]>,
    pub kind: elf::SectionType,
    pub flags: elf::SectionFlags,
    pub alignment: u64,
    pub entry_size: u64,
    /// Empty for `SHT_NOBITS`. For `SHT_GROUP` it holds the flag word without the members.
    pub data: Cow<'data, [u8]>,
    /// The size of an `SHT_NOBITS` section, otherwise 0.
    pub zero_fill_size: u64,
    pub relocations: Vec<Relocation>,
    pub relocation_format: RelocationFormat,
    /// The section that `SHF_LINK_ORDER` refers to.
    pub link: Option<SectionId>,
    /// The `SHT_GROUP` section that it is a member of.
    pub group: Option<SectionId>,
    /// The signature of an `SHT_GROUP` section.
    pub signature: Target,
    /// `.llvm_addrsig` lists its section symbol, in place of a private symbol inside it.
    pub is_address_significant: bool,
    /// The index of the partition that it came from.
    pub partition: usize,
    /// The writer omits it, and the symbols that it defines. No relocation may refer to either.
    pub is_removed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RelocationFormat {
    Rel,
    Rela,
    Crel { has_addends: bool },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Relocation {
    pub offset: u64,
    pub kind: elf::RelocationType,
    pub target: Target,
    /// In a format without addends, the reader copies the addend of a 32-bit data relocation here
    /// and the writer stores it back. Other types keep theirs in the data, and this is 0.
    pub addend: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    None,
    Symbol(SymbolId),
    /// The start of a section.
    Section(SectionId),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Symbol<'data> {
    pub name: Cow<'data, [u8]>,
    pub binding: elf::SymbolBind,
    pub kind: elf::SymbolType,
    pub other: elf::SymbolOther,
    pub definition: Definition,
    pub value: u64,
    pub size: u64,
    pub is_address_significant: bool,
    /// The index of the partition that it came from.
    pub partition: usize,
    /// The writer omits it. No relocation may refer to it.
    pub is_removed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definition {
    Undefined,
    Section(SectionId),
    /// `SHN_ABS`, `SHN_COMMON` or another reserved index.
    Reserved(elf::SymbolSection),
}

impl RelocationFormat {
    pub fn has_addends(self) -> bool {
        matches!(self, Self::Rela | Self::Crel { has_addends: true })
    }
}

impl<'data> Section<'data> {
    /// An empty section of partition 0, without flags.
    pub fn new(name: &'data [u8], kind: elf::SectionType) -> Self {
        Self {
            name: name.into(),
            kind,
            flags: elf::SectionFlags(0),
            alignment: 1,
            entry_size: 0,
            data: Cow::default(),
            zero_fill_size: 0,
            relocations: Vec::new(),
            relocation_format: RelocationFormat::Rela,
            link: None,
            group: None,
            signature: Target::None,
            is_address_significant: false,
            partition: 0,
            is_removed: false,
        }
    }

    pub fn size(&self) -> u64 {
        self.data.len() as u64 + self.zero_fill_size
    }

    /// The targets of its relocations, and its signature.
    pub fn iter_targets(&self) -> impl Iterator<Item = Target> {
        let targets = self.relocations.iter().map(|relocation| relocation.target);
        targets.chain([self.signature])
    }

    pub fn has_flag(&self, flag: elf::SectionFlags) -> bool {
        self.flags.0 & flag.0 != 0
    }
}

impl Symbol<'_> {
    pub fn section(&self) -> Option<SectionId> {
        match self.definition {
            Definition::Section(section) => Some(section),
            _ => None,
        }
    }

    pub fn is_local(&self) -> bool {
        self.binding == elf::STB_LOCAL
    }

    pub fn is_undefined(&self) -> bool {
        self.definition == Definition::Undefined
    }
}

impl<'data> Object<'data> {
    /// The sections that are not removed.
    pub fn iter_sections(&self) -> impl Iterator<Item = (SectionId, &Section<'data>)> {
        let sections = (0..).map(SectionId).zip(&self.sections);
        sections.filter(|(_, section)| !section.is_removed)
    }

    /// The symbols that are not removed, by themselves or with their sections.
    pub fn iter_symbols(&self) -> impl Iterator<Item = (SymbolId, &Symbol<'data>)> {
        let symbols = (0..).map(SymbolId).zip(&self.symbols);
        symbols.filter(|&(id, _)| !self.is_removed(Target::Symbol(id)))
    }

    /// For each symbol, whether a relocation or a group signature refers to it.
    pub fn find_referenced_symbols(&self) -> Vec<bool> {
        let mut is_referenced = vec![false; self.symbols.len()];
        for target in self
            .iter_sections()
            .flat_map(|(_, section)| section.iter_targets())
        {
            if let Target::Symbol(symbol) = target {
                is_referenced[symbol.0] = true;
            }
        }
        is_referenced
    }

    /// The section that holds `target`, if this object defines it in one.
    pub fn get_section_of(&self, target: Target) -> Option<SectionId> {
        match target {
            Target::None => None,
            Target::Symbol(symbol) => self[symbol].section(),
            Target::Section(section) => Some(section),
        }
    }

    pub fn is_removed(&self, target: Target) -> bool {
        matches!(target, Target::Symbol(symbol) if self[symbol].is_removed)
            || (self.get_section_of(target)).is_some_and(|section| self[section].is_removed)
    }
}

impl<'data> Index<SectionId> for Object<'data> {
    type Output = Section<'data>;

    fn index(&self, id: SectionId) -> &Self::Output {
        &self.sections[id.0]
    }
}

impl IndexMut<SectionId> for Object<'_> {
    fn index_mut(&mut self, id: SectionId) -> &mut Self::Output {
        &mut self.sections[id.0]
    }
}

impl<'data> Index<SymbolId> for Object<'data> {
    type Output = Symbol<'data>;

    fn index(&self, id: SymbolId) -> &Self::Output {
        &self.symbols[id.0]
    }
}

impl IndexMut<SymbolId> for Object<'_> {
    fn index_mut(&mut self, id: SymbolId) -> &mut Self::Output {
        &mut self.symbols[id.0]
    }
}
