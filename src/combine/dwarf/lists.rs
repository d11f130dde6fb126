//! Copying range lists and location lists.
//!
//! A merged unit has the base address 0, so a list that was relative to its fragment's base address
//! gets an entry that selects it. Entries for removed code are omitted.

use std::ops::Range;

use gimli::Reader as _;
use gimli::constants::*;

use super::attribute::Attribute;
use super::buffer::Buffer;
use super::expression::Expression;
use super::partition::{DieIndex, Partition};
use super::section::{InputSection, Kind, Reader};
use super::tables::AddressTable;
use super::tree::{Source, Tree};
use super::{Error, Result};
use crate::combine::model::Relocation;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ListKind {
    Ranges,
    Locations,
}

impl ListKind {
    pub fn from_attribute(name: DwAt) -> Self {
        match name {
            DW_AT_ranges => Self::Ranges,
            _ => Self::Locations,
        }
    }

    pub fn get_section(self, version: u16) -> Kind {
        match (self, version) {
            (Self::Ranges, ..5) => Kind::Ranges,
            (Self::Ranges, _) => Kind::Rnglists,
            (Self::Locations, ..5) => Kind::Loc,
            (Self::Locations, _) => Kind::Loclists,
        }
    }
}

/// The bounds of a live entry. Lengths and offsets are ranges of input bytes, as they may be relocated.
enum Bounds {
    Offsets(Relocation, Range<usize>),
    StartLength(Relocation, Range<usize>),
    StartEnd(Relocation, Relocation),
}

struct ListReader<'a> {
    partition: &'a Partition<'a>,
    die: DieIndex,
    kind: ListKind,
    section: &'a InputSection<'a>,
    reader: Reader<'a>,
    /// `None` for address 0, and `Some(None)` for an address in removed code.
    base: Option<Option<Relocation>>,
}

impl<'a> ListReader<'a> {
    fn new(partition: &'a Partition, die: DieIndex, attribute: &Attribute) -> Result<Self> {
        let kind = ListKind::from_attribute(attribute.name);
        let section = &partition.sections[kind.get_section(partition.encoding.version)];
        Ok(Self {
            partition,
            die,
            kind,
            section,
            reader: section.read_from(partition.get_list_offset(die, attribute)?)?,
            base: partition.get_fragment(die).base_address,
        })
    }

    /// Returns the next live entry, with the range of its expression in a location list.
    fn read_entry(&mut self) -> Result<Option<(Bounds, Range<usize>)>> {
        let is_version_4 = self.partition.encoding.version < 5;
        loop {
            let bounds = if is_version_4 {
                self.read_address_pair()?
            } else {
                self.read_tagged_bounds()?
            };
            let Some(bounds) = bounds else {
                return Ok(None);
            };
            let length = match self.kind {
                ListKind::Ranges => 0,
                ListKind::Locations if is_version_4 => self.reader.read_u16()?.into(),
                ListKind::Locations => self.reader.read_uleb128()? as usize,
            };
            let start = self.section.get_offset(&self.reader);
            self.reader.skip(length)?;
            if let Some(bounds) = bounds {
                return Ok(Some((bounds, start..start + length)));
            }
        }
    }

    /// Reads DWARF 4. Returns `None` at the end of the list, and `Some(None)` for removed code.
    fn read_address_pair(&mut self) -> Result<Option<Option<Bounds>>> {
        let size = self.partition.encoding.address_size;
        loop {
            let offset = self.section.get_offset(&self.reader);
            let values = [
                self.reader.read_address(size)?,
                self.reader.read_address(size)?,
            ];
            let start = self.section.get_address(offset);
            let end = self.section.get_address(offset + usize::from(size));
            if start.is_none() && values[0] == u64::MAX >> (64 - 8 * size) {
                self.base = (end.is_some() || values[1] != 0).then_some(end);
            } else if start.is_none() && end.is_none() && values == [0, 0] {
                return Ok(None);
            } else {
                let pair = offset..self.section.get_offset(&self.reader);
                return Ok(Some(match self.base {
                    Some(base) => base.map(|base| Bounds::Offsets(base, pair)),
                    None => start
                        .zip(end)
                        .map(|(start, end)| Bounds::StartEnd(start, end)),
                }));
            }
        }
    }

    /// Like [`Self::read_address_pair`], for DWARF 5. These codes are the same in both kinds of list.
    fn read_tagged_bounds(&mut self) -> Result<Option<Option<Bounds>>> {
        loop {
            let bounds = match DwRle(self.reader.read_u8()?) {
                DW_RLE_end_of_list => return Ok(None),
                DW_RLE_base_addressx => {
                    self.base = Some(self.read_indexed_address()?);
                    continue;
                }
                DW_RLE_offset_pair => {
                    let offsets = self.skip_ulebs(2)?;
                    let base = self.base.flatten();
                    base.map(|base| Bounds::Offsets(base, offsets))
                }
                DW_RLE_startx_length => {
                    let (start, length) = (self.read_indexed_address()?, self.skip_ulebs(1)?);
                    start.map(|start| Bounds::StartLength(start, length))
                }
                _ => return Err(Error::Unsupported("an unknown kind of list entry")),
            };
            return Ok(Some(bounds));
        }
    }

    fn read_indexed_address(&mut self) -> Result<Option<Relocation>> {
        let (index, partition) = (self.reader.read_uleb128()?, self.partition);
        Ok(partition.get_indexed_address(partition.get_fragment(self.die), index))
    }

    fn skip_ulebs(&mut self, count: usize) -> Result<Range<usize>> {
        let start = self.section.get_offset(&self.reader);
        (0..count).try_for_each(|_| self.reader.skip_leb128())?;
        Ok(start..self.section.get_offset(&self.reader))
    }
}

/// The start of a function's first range. `None` if its code was removed, or if it has none.
pub fn find_function_start(partition: &Partition, die: DieIndex) -> Result<Option<Relocation>> {
    let Some(ranges) = partition.find_attribute(die, DW_AT_ranges) else {
        let low_pc = partition.find_attribute(die, DW_AT_low_pc);
        return Ok(low_pc.and_then(|low_pc| partition.get_address(die, &low_pc)));
    };
    // Each of its ranges starts a section, so an offset from the base address is 0.
    let entry = ListReader::new(partition, die, &ranges)?.read_entry()?;
    Ok(entry.map(|(bounds, _)| match bounds {
        Bounds::Offsets(start, _) | Bounds::StartLength(start, _) | Bounds::StartEnd(start, _) => {
            start
        }
    }))
}

/// Writes one list.
pub struct ListWriter<'w> {
    output: &'w mut Buffer,
    addresses: &'w mut AddressTable,
    start: usize,
    /// The base address that is in effect, or `None` for 0.
    base: Option<Relocation>,
}

impl<'w> ListWriter<'w> {
    pub fn new(output: &'w mut Buffer, addresses: &'w mut AddressTable) -> Self {
        Self {
            start: output.len(),
            output,
            addresses,
            base: None,
        }
    }

    fn is_version_4(&self) -> bool {
        self.output.format.encoding.version < 5
    }

    /// Appends the entries of the list that `attribute` of `source` refers to.
    pub fn copy_list(&mut self, tree: &Tree, source: Source, attribute: &Attribute) -> Result<()> {
        let mut reader = ListReader::new(tree.get_partition(source), source.die, attribute)?;
        let (kind, section, is_version_4) = (reader.kind, reader.section, self.is_version_4());
        while let Some((bounds, range)) = reader.read_entry()? {
            match bounds {
                Bounds::Offsets(base, offsets) => {
                    self.select_base(kind, Some(base));
                    if !is_version_4 {
                        self.output.write_byte(DW_RLE_offset_pair.0);
                    }
                    self.output.copy_from(section, offsets);
                }
                Bounds::StartLength(start, length) => {
                    self.write_tagged_address(
                        kind,
                        DW_RLE_start_length,
                        DW_LLE_startx_length,
                        start,
                    );
                    self.output.copy_from(section, length);
                }
                Bounds::StartEnd(start, end) => self.write_range(start, end),
            }
            if kind == ListKind::Locations {
                let expression = Expression {
                    partition: reader.partition,
                    die: source.die,
                    section,
                    range,
                };
                expression.write(
                    tree,
                    source,
                    self.addresses,
                    self.output,
                    |output, length| {
                        if is_version_4 {
                            output.write_integer(length, 2);
                        } else {
                            output.write_uleb(length);
                        }
                    },
                )?;
            }
        }
        Ok(())
    }

    /// Appends an entry to a range list, or the bounds of an entry to a DWARF 4 location list.
    pub fn write_range(&mut self, start: Relocation, end: Relocation) {
        if self.is_version_4() {
            self.select_base(ListKind::Ranges, None);
        } else {
            self.output.write_byte(DW_RLE_start_end.0);
        }
        self.output.write_address(start);
        self.output.write_address(end);
    }

    fn select_base(&mut self, kind: ListKind, base: Option<Relocation>) {
        if std::mem::replace(&mut self.base, base) == base {
            return;
        }
        if self.is_version_4() {
            let size = self.output.address_size();
            self.output.write_integer(u64::MAX, size);
            match base {
                Some(base) => self.output.write_address(base),
                None => self.output.write_integer(0, size),
            }
        } else if let Some(base) = base {
            self.write_tagged_address(kind, DW_RLE_base_address, DW_LLE_base_addressx, base);
        }
    }

    /// Range lists hold addresses and not indices, because GNU addr2line 2.40 ignores a unit whose
    /// range lists use `.debug_addr`.
    fn write_tagged_address(
        &mut self,
        kind: ListKind,
        range_code: DwRle,
        location_code: DwLle,
        address: Relocation,
    ) {
        if kind == ListKind::Ranges {
            self.output.write_byte(range_code.0);
            self.output.write_address(address);
        } else {
            self.output.write_byte(location_code.0);
            self.output.write_uleb(self.addresses.intern(address));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.output.len() == self.start
    }

    /// Terminates the list, and returns its offset.
    pub fn finish(self) -> usize {
        if self.is_version_4() {
            let size = self.output.address_size();
            self.output.write_integer(0, size);
            self.output.write_integer(0, size);
        } else {
            self.output.write_byte(DW_RLE_end_of_list.0);
        }
        self.start
    }
}
