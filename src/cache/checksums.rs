//! Keeps a source file's checksum from spoiling every partition that mentions the file.
//!
//! DWARF 5 records an MD5 of each source file. After an edit it differs in all partitions that hold
//! anything from that file, even one type. So a partition's key leaves these checksums out, and a
//! hit has the current ones written over those that it was compiled with.

use memchr::memmem;
use rustc_hash::FxHashSet;

use crate::llvm;
use crate::output::Piece;

/// An MD5 in hexadecimal, as the IR has it.
pub(super) type Hex = [u8; 32];

/// The checksums of the files that a module was compiled from.
pub struct Checksums(FxHashSet<Hex>);

impl Checksums {
    pub fn new(checksums: Vec<Vec<u8>>) -> Self {
        let digests = checksums
            .into_iter()
            .filter_map(|checksum| Hex::try_from(checksum).ok());
        // A digest of few distinct digits could turn up in an object by chance.
        Self(
            digests
                .filter(|hex| hex.iter().collect::<FxHashSet<_>>().len() >= 8)
                .collect(),
        )
    }

    /// Hashes bare bitcode as if it had no checksums, and returns those that it has, in order.
    pub(super) fn hash_without(&self, bitcode: &[u8]) -> (blake3::Hash, Vec<Hex>) {
        let (mut hasher, mut found, mut hashed) = (blake3::Hasher::new(), Vec::new(), 0);
        let strings = if self.0.is_empty() {
            0..0
        } else {
            llvm::metadata_strings(bitcode)
        };
        let mut digits = 0;
        for end in strings.start + 1..=strings.end {
            digits = if bitcode[end - 1].is_ascii_hexdigit() {
                digits + 1
            } else {
                0
            };
            let last = bitcode[..end]
                .last_chunk()
                .filter(|_| digits >= size_of::<Hex>());
            if let Some(hex) = last.filter(|hex| self.0.contains(*hex)) {
                hasher
                    .update(&bitcode[hashed..end - hex.len()])
                    .update(&[0; size_of::<Hex>()]);
                found.push(*hex);
                (hashed, digits) = (end, 0);
            }
        }
        (hasher.update(&bitcode[hashed..]).finalize(), found)
    }
}

/// False if the piece uses a checksum as anything but a checksum, or if two are alike.
pub(super) fn can_replace(piece: &Piece, checksums: &[Hex]) -> bool {
    let files = [piece.code.as_deref().unwrap_or_default(), &piece.dwo];
    let is_spelt_out = |hex: &Hex| files.iter().any(|file| memmem::find(file, hex).is_some());
    let is_distinct = checksums.iter().collect::<FxHashSet<_>>().len() == checksums.len();
    is_distinct && !checksums.iter().any(is_spelt_out)
}

pub(super) fn replace(piece: &mut Piece, old: &[Hex], new: &[Hex]) {
    let changes = old.iter().zip(new).filter(|(old, new)| old != new);
    let changes: Vec<_> = changes
        .map(|(old, new)| (binary(old), binary(new)))
        .collect();
    if changes.is_empty() {
        return;
    }
    for file in piece.code.iter_mut().chain([&mut piece.dwo]) {
        // All are found before any is written, since two files may have swapped contents.
        let mut places = Vec::new();
        for table in line_tables(file) {
            for (old, new) in &changes {
                let found = memmem::find_iter(&file[table.clone()], old);
                places.extend(found.map(|at| (table.start + at, new)));
            }
        }
        for (at, new) in places {
            file[at..at + new.len()].copy_from_slice(new);
        }
    }
}

fn binary(hex: &Hex) -> [u8; 16] {
    hex.iter()
        .fold(0, |value, &digit| {
            value << 4 | u128::from(char::from(digit).to_digit(16).unwrap_or(0))
        })
        .to_be_bytes()
}

fn line_tables(file: &[u8]) -> Vec<std::ops::Range<usize>> {
    use object::{Object, ObjectSection};
    let Ok(object) = object::File::parse(file) else {
        return Vec::new();
    };
    let tables = object
        .sections()
        .filter(|section| matches!(section.name(), Ok(".debug_line" | ".debug_line.dwo")));
    tables
        .filter_map(|table| table.file_range())
        .map(|(offset, size)| offset as usize..(offset + size) as usize)
        .collect()
}
