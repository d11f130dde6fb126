//! The tables that a group of merged units shares. Entries are numbered in the order of their first use.

use std::borrow::Cow;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::buffer::Buffer;
use super::section::Kind;
use crate::combine::model::{Relocation, Target};

#[derive(Clone, Copy)]
pub struct StringEntry {
    pub index: usize,
    pub offset: usize,
}

#[derive(Default)]
pub struct StringTable<'a> {
    offsets: IndexMap<Cow<'a, [u8]>, usize, FxBuildHasher>,
    size: usize,
}

impl<'a> StringTable<'a> {
    pub fn intern(&mut self, string: impl Into<Cow<'a, [u8]>>) -> StringEntry {
        let string = string.into();
        let size = string.len() + 1;
        let entry = self.offsets.entry(string);
        let index = entry.index();
        let offset = *entry.or_insert_with(|| {
            self.size += size;
            self.size - size
        });
        StringEntry { index, offset }
    }

    pub fn write_strings(&self, output: &mut Buffer) {
        output.data.reserve(self.size);
        (self.offsets.keys()).for_each(|string| output.write_string(string));
    }

    /// Writes the entries of `.debug_str_offsets`.
    pub fn write_offsets(&self, output: &mut Buffer) {
        (self.offsets.values()).for_each(|&offset| output.write_section_offset(Kind::Str, offset));
    }
}

/// The entries of `.debug_addr`.
#[derive(Default)]
pub struct AddressTable(IndexMap<(Target, i64), Relocation, FxBuildHasher>);

impl AddressTable {
    /// Returns the index of `address`.
    pub fn intern(&mut self, address: Relocation) -> u64 {
        let (index, _) = self
            .0
            .insert_full((address.target, address.addend), address);
        index as u64
    }

    pub fn write(&self, output: &mut Buffer) {
        (self.0.values()).for_each(|&address| output.write_address(address));
    }
}

#[derive(Default)]
pub struct AbbreviationTable(IndexSet<Vec<u8>, FxBuildHasher>);

impl AbbreviationTable {
    /// Returns the code of the abbreviation with this encoded tag, children flag and attributes.
    pub fn intern(&mut self, encoded: &[u8]) -> u64 {
        let index = self.0.get_index_of(encoded);
        index.unwrap_or_else(|| self.0.insert_full(encoded.to_vec()).0) as u64 + 1
    }

    pub fn write(&self, output: &mut Buffer) {
        for (code, encoded) in (1..).zip(&self.0) {
            output.write_uleb(code);
            output.write_bytes(encoded);
            output.write_bytes(&[0, 0]);
        }
        output.write_byte(0);
    }
}
