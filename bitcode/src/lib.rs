//! Finds and identifies LLVM bitcode without LLVM, so that a program can do that before it chooses
//! which LLVM to load.

pub mod bitstream;

use std::ffi::OsStr;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use bstr::ByteSlice;
use object::{Object, ObjectSection};

use bitstream::{BITCODE_MAGIC, Reader};

/// The first bytes of the header that Darwin's tools put before bitcode.
const WRAPPER_MAGIC: &[u8] = b"\xDE\xC0\x17\x0B";
/// The width of an abbreviation ID outside any block.
const TOP_LEVEL_WIDTH: u64 = 2;
const MODULE_BLOCK: u64 = 8;
const IDENTIFICATION_BLOCK: u64 = 13;
const SUMMARY_BLOCK: u64 = 20;
const STRING_TABLE_BLOCK: u64 = 23;
const SYMBOL_TABLE_BLOCK: u64 = 25;
const PRODUCER_RECORD: u64 = 1;
const SUMMARY_VERSION_RECORD: u64 = 10;

/// Whether `file` starts as bitcode does, with or without a wrapper.
pub fn has_magic(file: &[u8]) -> bool {
    file.starts_with(BITCODE_MAGIC) || file.starts_with(WRAPPER_MAGIC)
}

/// The bitcode in `file`: all of it, or with `accepts_fat` the `.llvm.lto` section of an object.
pub fn find_bitcode(file: &[u8], accepts_fat: bool) -> Option<Range<usize>> {
    if has_magic(file) {
        return Some(0..file.len());
    }
    let object = accepts_fat.then(|| object::File::parse(file).ok())??;
    let section = object.section_by_name(".llvm.lto")?.data().ok()?;
    file.subslice_range(section).map(Range::from)
}

/// The version of the LLVM that wrote `bitcode`, such as `22.1.8`.
///
/// `None` for damaged bitcode, and for that of a tool which does not name itself LLVM.
pub fn read_producer_version(bitcode: &[u8]) -> Option<String> {
    let bitcode = remove_wrapper(bitcode)?;
    let mut reader = Reader::new(bitcode)?;
    let Some(block) = reader.enter(IDENTIFICATION_BLOCK, TOP_LEVEL_WIDTH) else {
        // The minimised bitcode of `-fthin-link-bitcode` has no such block.
        return read_symbol_table_producer(bitcode);
    };
    let records = reader.records(&block)?;
    let [PRODUCER_RECORD, characters @ ..] = records.first()?.as_slice() else {
        return None;
    };
    let producer: String = characters.iter().map(|&code| code as u8 as char).collect();
    producer.strip_prefix("LLVM").map(str::to_owned)
}

fn read_symbol_table_producer(bitcode: &[u8]) -> Option<String> {
    let read_block = |id| {
        let mut reader = Reader::new(bitcode)?;
        let block = reader.enter(id, TOP_LEVEL_WIDTH)?;
        reader.read_blob(&block)
    };
    // The header starts with its format version, then the offset and size of the producer's name.
    let [_, offset, size] = read_block(SYMBOL_TABLE_BLOCK)?
        .as_chunks()
        .0
        .first_chunk()?;
    let [offset, size] = [offset, size].map(|word| u32::from_le_bytes(*word) as usize);
    let producer = read_block(STRING_TABLE_BLOCK)?.get(offset..offset + size)?;
    Some(producer.to_str().ok()?.to_owned())
}

/// The major version of the LLVM that wrote `bitcode`.
pub fn read_producer_major(bitcode: &[u8]) -> Option<u32> {
    parse_major(&read_producer_version(bitcode)?)
}

/// The first number of a version such as `22.1.8`.
pub fn parse_major(version: &str) -> Option<u32> {
    version.split('.').next()?.parse().ok()
}

/// The format version of a ThinLTO index, which records no producer.
pub fn read_summary_version(index: &[u8]) -> Option<u64> {
    let mut reader = Reader::new(index)?;
    let module = reader.enter(MODULE_BLOCK, TOP_LEVEL_WIDTH)?;
    let summary = reader.enter(SUMMARY_BLOCK, module.width)?;
    match reader.read_plain_record(&summary)?.as_slice() {
        &[SUMMARY_VERSION_RECORD, version] => Some(version),
        _ => None,
    }
}

/// The archive and the offset in a member's identifier, which is `ARCHIVE.llvm.OFFSET.SOURCE`.
pub fn parse_member_name(name: &OsStr) -> Option<(&Path, u64)> {
    let (archive, rest) = name.as_bytes().rsplit_once_str(".llvm.")?;
    let offset = rest.split_once_str(".")?.0.to_str().ok()?.parse().ok()?;
    Some((OsStr::from_bytes(archive).as_ref(), offset))
}

fn remove_wrapper(bitcode: &[u8]) -> Option<&[u8]> {
    if !bitcode.starts_with(WRAPPER_MAGIC) {
        return Some(bitcode);
    }
    // The magic number and a version precede the offset.
    let offset = u32::from_le_bytes(*bitcode.get(8..)?.first_chunk()?);
    bitcode.get(offset as usize..)
}
