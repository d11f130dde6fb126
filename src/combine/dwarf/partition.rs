//! The compile units and DIEs of one partition.

use gimli::constants::*;
use gimli::{Abbreviation, Abbreviations, DebugAbbrev, DebugInfo, Encoding, Reader as _, UnitType};

use super::attribute::Attribute;
use super::files::InputLineTable;
use super::section::{InputSections, Kind, Layout};
use super::{Error, Result};
use crate::combine::model::Relocation;

/// An index into [`Partition::dies`].
pub type DieIndex = u32;

/// The part of a source file's compile unit that one partition holds.
#[derive(Default)]
pub struct Fragment<'a> {
    /// The offset of its header in `.debug_info`.
    pub offset: usize,
    pub root: DieIndex,
    pub line_table: InputLineTable<'a>,
    /// Whether its language gives a qualified name the same meaning in every unit.
    pub has_one_definition_rule: bool,
    /// The address that its lists are relative to, where it has a single range of code.
    pub base_address: Option<Option<Relocation>>,
    string_offsets_base: usize,
    address_base: usize,
    range_lists_base: usize,
    location_lists_base: usize,
}

pub struct Die {
    /// The offset of its attributes in `.debug_info`.
    offset: usize,
    abbreviation_code: u32,
    pub fragment: u32,
    /// A unit DIE is its own parent.
    pub parent: DieIndex,
    /// The index after its last descendant.
    pub end: DieIndex,
    pub tag: DwTag,
}

pub struct Partition<'a> {
    pub sections: &'a InputSections<'a>,
    pub encoding: Encoding,
    pub fragments: Vec<Fragment<'a>>,
    /// In the order of the section, so a DIE's descendants follow it.
    pub dies: Vec<Die>,
    abbreviations: Abbreviations,
    /// For each 64 bytes of `.debug_info`, its first DIE, and a bit for each byte that starts a DIE.
    die_starts: Vec<(DieIndex, u64)>,
}

impl<'a> Partition<'a> {
    pub fn parse(sections: &'a InputSections<'a>, layout: Layout) -> Result<Self> {
        let info = DebugInfo::new(&sections[Kind::Info].data, layout.endian);
        let first = info.header_from_offset(gimli::DebugInfoOffset(0))?;
        let abbreviations = DebugAbbrev::new(&sections[Kind::Abbrev].data, layout.endian);
        let mut partition = Self {
            sections,
            encoding: first.encoding(),
            fragments: Vec::new(),
            dies: Vec::new(),
            abbreviations: first.abbreviations(&abbreviations)?,
            die_starts: vec![(0, 0); sections[Kind::Info].data.len().div_ceil(64)],
        };
        if first.version() < 4 {
            return Err(Error::Unsupported("a DWARF version below 4"));
        }
        let (mut headers, mut offset) = (info.units(), 0);
        while let Some(header) = headers.next()? {
            if header.type_() != UnitType::Compilation
                || header.encoding() != first.encoding()
                || header.debug_abbrev_offset() != first.debug_abbrev_offset()
            {
                return Err(Error::Unsupported("units of different kinds"));
            }
            let end = offset + header.length_including_self();
            partition.fragments.push(Fragment {
                offset,
                root: partition.dies.len() as DieIndex,
                ..Fragment::default()
            });
            partition.parse_dies(offset + header.header_size(), end)?;
            partition.parse_root()?;
            offset = end;
        }
        let line_tables = partition.fragments.iter().map(|unit| &unit.line_table);
        if line_tables.map(|table| table.size).sum::<usize>() != sections[Kind::Line].data.len() {
            return Err(Error::Unsupported("a line table without a compile unit"));
        }
        Ok(partition)
    }

    fn parse_dies(&mut self, start: usize, end: usize) -> Result<()> {
        let info = &self.sections[Kind::Info];
        let mut reader = info.read_from(start)?;
        let mut parent = self.dies.len();
        while let offset = info.get_offset(&reader)
            && offset < end
        {
            let index = self.dies.len() as DieIndex;
            let abbreviation_code = reader.read_uleb128_u32()?;
            if abbreviation_code == 0 {
                self.dies[parent].end = index;
                parent = self.dies[parent].parent as usize;
                continue;
            }
            let (first_index, starts) = &mut self.die_starts[offset / 64];
            *first_index = index - starts.count_ones();
            *starts |= 1 << (offset % 64);

            let abbreviation = self.abbreviations.get(abbreviation_code.into());
            let abbreviation = abbreviation.ok_or(Error::Unsupported("an unknown abbreviation"))?;
            self.dies.push(Die {
                offset: info.get_offset(&reader),
                abbreviation_code,
                fragment: self.fragments.len() as u32 - 1,
                parent: parent as DieIndex,
                end: index + 1,
                tag: abbreviation.tag(),
            });
            for specification in abbreviation.attributes() {
                Attribute::read(info, &mut reader, specification, self.encoding)?;
            }
            if abbreviation.has_children() {
                parent = index as usize;
            }
        }
        Ok(())
    }

    /// Completes the last fragment from the attributes of its unit DIE.
    fn parse_root(&mut self) -> Result<()> {
        let index = self.fragments.len() - 1;
        let root = self.fragments[index].root;
        let attributes: Vec<_> = self.iter_attributes(root).collect();
        let find = |name| attributes.iter().find(|attribute| attribute.name == name);
        let get_value = |name| find(name).map_or(0, |attribute| attribute.value as usize);

        let fragment = &mut self.fragments[index];
        fragment.string_offsets_base = get_value(DW_AT_str_offsets_base);
        fragment.address_base = get_value(DW_AT_addr_base);
        fragment.range_lists_base = get_value(DW_AT_rnglists_base);
        fragment.location_lists_base = get_value(DW_AT_loclists_base);
        fragment.has_one_definition_rule = matches!(
            DwLang(get_value(DW_AT_language) as u16),
            DW_LANG_C_plus_plus
                | DW_LANG_C_plus_plus_03
                | DW_LANG_C_plus_plus_11
                | DW_LANG_C_plus_plus_14
                | DW_LANG_C_plus_plus_17
                | DW_LANG_C_plus_plus_20
                | DW_LANG_Rust
        );
        if let (Some(low_pc), Some(_)) = (find(DW_AT_low_pc), find(DW_AT_high_pc)) {
            self.fragments[index].base_address = Some(self.get_address(root, low_pc));
        }
        let directory = find(DW_AT_comp_dir).map(|directory| self.get_string(root, directory));
        let directory = directory.transpose()?.unwrap_or_default();
        let offset = find(DW_AT_stmt_list).ok_or(Error::Unsupported("a unit without lines"))?;
        self.fragments[index].line_table =
            InputLineTable::parse(self.sections, self.encoding, offset.value, directory)?;
        Ok(())
    }

    pub fn get_die(&self, index: DieIndex) -> &Die {
        &self.dies[index as usize]
    }

    pub fn get_fragment(&self, die: DieIndex) -> &Fragment<'a> {
        &self.fragments[self.get_die(die).fragment as usize]
    }

    /// The fragment whose header is at this `offset` in `.debug_info`.
    pub fn find_fragment(&self, offset: usize) -> Result<&Fragment<'a>> {
        let index = (self.fragments).binary_search_by_key(&offset, |fragment| fragment.offset);
        let index = index.map_err(|_| Error::Unsupported("a reference to no unit"))?;
        Ok(&self.fragments[index])
    }

    pub fn iter_children(&self, parent: DieIndex) -> impl Iterator<Item = DieIndex> {
        let end = self.get_die(parent).end;
        let if_in_range = move |index| (index < end).then_some(index);
        std::iter::successors(if_in_range(parent + 1), move |&child| {
            if_in_range(self.get_die(child).end)
        })
    }

    fn get_abbreviation(&self, die: DieIndex) -> &Abbreviation {
        let code = self.get_die(die).abbreviation_code.into();
        (self.abbreviations.get(code)).expect("parse_dies checked the abbreviation code")
    }

    /// Tests the abbreviation only, without decoding values.
    pub fn has_attribute(&self, die: DieIndex, names: &[DwAt]) -> bool {
        let mut specifications = self.get_abbreviation(die).attributes().iter();
        specifications.any(|specification| names.contains(&specification.name()))
    }

    /// Whether every copy of the DIE has the same children, and its key covers them all.
    pub fn has_fixed_children(&self, die: DieIndex) -> bool {
        match self.get_die(die).tag {
            DW_TAG_subprogram => self.has_attribute(die, &[DW_AT_declaration]),
            tag => matches!(tag, DW_TAG_subroutine_type | DW_TAG_array_type),
        }
    }

    pub fn is_function_with_code(&self, die: DieIndex) -> bool {
        self.get_die(die).tag == DW_TAG_subprogram
            && self.has_attribute(die, &[DW_AT_low_pc, DW_AT_ranges])
    }

    pub fn iter_attributes(&self, die: DieIndex) -> impl Iterator<Item = Attribute> {
        const CHECKED: &str = "parse_dies decoded these attributes";
        let info = &self.sections[Kind::Info];
        let mut reader = info.read_from(self.get_die(die).offset).expect(CHECKED);
        let specifications = self.get_abbreviation(die).attributes().iter();
        specifications.map(move |specification| {
            Attribute::read(info, &mut reader, specification, self.encoding).expect(CHECKED)
        })
    }

    pub fn find_attribute(&self, die: DieIndex, name: DwAt) -> Option<Attribute> {
        self.iter_attributes(die)
            .find(|attribute| attribute.name == name)
    }

    pub fn find_string(&self, die: DieIndex, name: DwAt) -> Result<Option<&'a [u8]>> {
        let attribute = self.find_attribute(die, name);
        attribute
            .map(|attribute| self.get_string(die, &attribute))
            .transpose()
    }

    /// The DIE at this `offset` in `.debug_info`.
    pub fn find_die(&self, offset: usize) -> Result<DieIndex> {
        let bit = 1 << (offset % 64);
        match self.die_starts.get(offset / 64) {
            Some((first_index, starts)) if starts & bit != 0 => {
                Ok(first_index + (starts & (bit - 1)).count_ones())
            }
            _ => Err(Error::Unsupported("a reference to no DIE")),
        }
    }

    pub fn get_referenced_die(&self, die: DieIndex, attribute: &Attribute) -> Result<DieIndex> {
        let base = match attribute.form {
            DW_FORM_ref_addr => 0,
            _ => self.get_fragment(die).offset,
        };
        self.find_die(base + attribute.value as usize)
    }

    pub fn get_string(&self, die: DieIndex, attribute: &Attribute) -> Result<&'a [u8]> {
        match attribute.form {
            DW_FORM_string => self.sections[Kind::Info].get_string(attribute.range.start),
            DW_FORM_strp => self.sections[Kind::Str].get_string(attribute.value as usize),
            _ => self.get_indexed_string(self.get_fragment(die), attribute.value),
        }
    }

    pub fn get_indexed_string(&self, fragment: &Fragment, index: u64) -> Result<&'a [u8]> {
        let offset = self.read_offset(Kind::StrOffsets, fragment.string_offsets_base, index)?;
        self.sections[Kind::Str].get_string(offset)
    }

    /// `None` if the address belonged to a removed section.
    pub fn get_address(&self, die: DieIndex, attribute: &Attribute) -> Option<Relocation> {
        match attribute.form {
            DW_FORM_addr => self.sections[Kind::Info].get_address(attribute.range.start),
            _ => self.get_indexed_address(self.get_fragment(die), attribute.value),
        }
    }

    pub fn get_indexed_address(&self, fragment: &Fragment, index: u64) -> Option<Relocation> {
        let offset = index as usize * usize::from(self.encoding.address_size);
        self.sections[Kind::Addr].get_table_entry(fragment.address_base + offset, index as usize)
    }

    /// The section offset of the range list or location list that `attribute` refers to.
    pub fn get_list_offset(&self, die: DieIndex, attribute: &Attribute) -> Result<usize> {
        let fragment = self.get_fragment(die);
        let (kind, base) = match attribute.form {
            DW_FORM_rnglistx => (Kind::Rnglists, fragment.range_lists_base),
            DW_FORM_loclistx => (Kind::Loclists, fragment.location_lists_base),
            _ => return Ok(attribute.value as usize),
        };
        Ok(base + self.read_offset(kind, base, attribute.value)?)
    }

    /// Reads entry `index` of the array of offsets at `base`.
    fn read_offset(&self, kind: Kind, base: usize, index: u64) -> Result<usize> {
        let format = self.encoding.format;
        let position = base + index as usize * usize::from(format.word_size());
        Ok(self.sections[kind]
            .read_from(position)?
            .read_offset(format)?)
    }
}
