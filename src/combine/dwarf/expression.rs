//! Copying DWARF expressions, whose operands may be address indices and references to base types.

use std::ops::Range;

use gimli::constants::*;
use gimli::{Operation, Reader as _};

use super::attribute::Attribute;
use super::buffer::{Buffer, ReferenceForm};
use super::partition::{DieIndex, Partition};
use super::section::{InputSection, Kind, Reader};
use super::tables::AddressTable;
use super::tree::{Source, Tree};
use super::{Error, Result};

/// Where an expression finds its object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    /// In registers, on the stack, or nowhere.
    Automatic,
    Static,
    /// In a section that was removed.
    Removed,
}

pub struct Expression<'a> {
    pub partition: &'a Partition<'a>,
    pub die: DieIndex,
    pub section: &'a InputSection<'a>,
    pub range: Range<usize>,
}

impl<'a> Expression<'a> {
    pub fn from_attribute(partition: &'a Partition, die: DieIndex, attribute: &Attribute) -> Self {
        Self {
            partition,
            die,
            section: &partition.sections[Kind::Info],
            range: attribute.range.clone(),
        }
    }

    /// A quick test, which operands can make true by chance.
    fn may_have_opcode(&self, is_match: impl Fn(DwOp) -> bool) -> bool {
        let mut bytes = self.section.data[self.range.clone()].iter();
        bytes.any(|&byte| is_match(DwOp(byte)))
    }

    /// Calls `visit` with each operation and its range in the section.
    fn visit_operations(
        &self,
        mut visit: impl FnMut(Operation<Reader<'a>>, Range<usize>) -> Result<()>,
    ) -> Result<()> {
        let mut reader = self.section.read_from(self.range.start)?;
        reader.truncate(self.range.len())?;
        while !reader.is_empty() {
            let start = self.range.end - reader.len();
            let operation = Operation::parse(&mut reader, self.partition.encoding)?;
            visit(operation, start..self.range.end - reader.len())?;
        }
        Ok(())
    }

    pub fn get_storage(&self) -> Result<Storage> {
        let mut storage = Storage::Automatic;
        if !self.may_have_opcode(|opcode| {
            matches!(
                opcode,
                DW_OP_addr | DW_OP_addrx | DW_OP_form_tls_address | DW_OP_GNU_push_tls_address
            )
        }) {
            return Ok(storage);
        }
        let fragment = self.partition.get_fragment(self.die);
        self.visit_operations(|operation, range| {
            let is_live = match operation {
                Operation::Address { .. } => self.section.get_address(range.start + 1).is_some(),
                Operation::AddressIndex { index } => (self.partition)
                    .get_indexed_address(fragment, index.0 as u64)
                    .is_some(),
                // The offset of a thread-local variable is a relocated constant.
                Operation::TLS => !self.section.get_relocations(self.range.clone()).is_empty(),
                _ => return Ok(()),
            };
            if is_live {
                storage = Storage::Static;
            } else if storage == Storage::Automatic {
                storage = Storage::Removed;
            }
            Ok(())
        })?;
        Ok(storage)
    }

    /// Writes the length, with `write_length`, and the operations. `source` is the expression's DIE.
    pub fn write(
        &self,
        tree: &Tree,
        source: Source,
        addresses: &mut AddressTable,
        output: &mut Buffer,
        write_length: impl Fn(&mut Buffer, u64),
    ) -> Result<()> {
        if !self.may_have_opcode(|opcode| matches!(opcode, DW_OP_addrx | DW_OP_convert)) {
            write_length(output, self.range.len() as u64);
            output.copy_from(self.section, self.range.clone());
            return Ok(());
        }
        let fragment = self.partition.get_fragment(self.die);
        let (mut operations, mut has_branch) = (Buffer::new(output.format), false);
        self.visit_operations(|operation, range| {
            match operation {
                Operation::AddressIndex { index } => {
                    match self.partition.get_indexed_address(fragment, index.0 as u64) {
                        Some(address) => {
                            operations.write_byte(DW_OP_addrx.0);
                            operations.write_uleb(addresses.intern(address));
                        }
                        // One piece of a variable was removed.
                        None => operations.write_byte(DW_OP_lit0.0),
                    }
                }
                Operation::Convert { base_type } if base_type.0 != 0 => {
                    let die = self.partition.find_die(fragment.offset + base_type.0)?;
                    let unit = tree.nodes[tree.get_node(source) as usize].unit as usize;
                    operations.write_byte(DW_OP_convert.0);
                    operations.add_reference(
                        tree.get_node(Source { die, ..source }),
                        ReferenceForm::PaddedUleb { unit },
                    );
                    operations.write_bytes(&[0; 4]);
                }
                _ => {
                    has_branch |=
                        matches!(operation, Operation::Bra { .. } | Operation::Skip { .. });
                    operations.copy_from(self.section, range);
                }
            }
            Ok(())
        })?;
        if has_branch && operations.len() != self.range.len() {
            return Err(Error::Unsupported("a branch over an address index"));
        }
        write_length(output, operations.len() as u64);
        output.append(&operations);
        Ok(())
    }
}
