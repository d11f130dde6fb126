//! Makes a ThinLTO index the same in every link.
//!
//! A backend opens the modules that it imports from by the paths in its index, so a module can
//! move only if the index is changed to match. The paths also affect the order of the summaries.

use crate::summaries;
use ingot_bitcode::bitstream::{Block, Reader, Record};

const TOP_LEVEL_WIDTH: u64 = 2;
const MODULE_BLOCK: u64 = 8;
const PATH_BLOCK: u64 = 19;
const SUMMARY_BLOCK: u64 = 20;
const PATH_RECORD: u64 = 1;

/// An index with its table of modules decoded.
pub struct Index {
    bytes: Vec<u8>,
    module: Block,
    table: Block,
    entries: Vec<Entry>,
}

enum Entry {
    Path { module: u64, path: String },
    Other(Record),
}

impl Index {
    /// Whether the file has a table of modules, which ordinary bitcode does not.
    pub fn is_index(bytes: &[u8]) -> bool {
        find_table(bytes).is_some()
    }

    /// Returns `None` for anything but a well-formed index whose paths are UTF-8.
    pub fn parse(original: &[u8]) -> Option<Self> {
        let (mut reader, module, table) = find_table(original)?;
        let entries = reader.records(&table)?.into_iter().map(Entry::decode);
        let entries = entries.collect::<Option<_>>()?;
        (table.body.end <= module.body.end && module.body.end <= original.len()).then_some(())?;

        let mut bytes = original.to_vec();
        if let Some(block) = reader.enter(SUMMARY_BLOCK, module.width)
            && block.body.end <= module.body.end
            && let Some(records) = reader
                .records(&block)
                .and_then(summaries::in_standard_order)
        {
            block.replace(&module, &records, &mut bytes);
        }
        let (_, module, table) = find_table(&bytes)?;
        Some(Self {
            bytes,
            module,
            table,
            entries,
        })
    }

    pub fn modules(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().filter_map(|entry| match entry {
            Entry::Path { path, .. } => Some(path.as_str()),
            Entry::Other(_) => None,
        })
    }

    /// Encodes the index with each module's path replaced.
    pub fn renamed<'a>(&'a self, rename: impl Fn(&'a str) -> &'a str) -> Vec<u8> {
        let records = self.entries.iter().map(|entry| match entry {
            Entry::Path { module, path } => {
                let characters = rename(path).bytes().map(u64::from);
                [PATH_RECORD, *module]
                    .into_iter()
                    .chain(characters)
                    .collect()
            }
            Entry::Other(record) => record.clone(),
        });
        let mut bytes = self.bytes.clone();
        self.table
            .replace(&self.module, &Vec::from_iter(records), &mut bytes);
        bytes
    }
}

impl Entry {
    fn decode(record: Record) -> Option<Self> {
        let [PATH_RECORD, module, ref characters @ ..] = record[..] else {
            return Some(Self::Other(record));
        };
        let bytes = characters.iter().map(|&value| u8::try_from(value).ok());
        let path = String::from_utf8(bytes.collect::<Option<_>>()?).ok()?;
        Some(Self::Path { module, path })
    }
}

/// Finds the module block, and in it the start of the table of paths.
fn find_table(bytes: &[u8]) -> Option<(Reader<'_>, Block, Block)> {
    let mut reader = Reader::new(bytes)?;
    let module = reader.enter(MODULE_BLOCK, TOP_LEVEL_WIDTH)?;
    let table = reader.enter(PATH_BLOCK, module.width)?;
    Some((reader, module, table))
}

#[cfg(test)]
pub mod tests {
    use proptest::prelude::*;

    use super::*;

    /// lld's index for a module that imports from two others.
    pub const SAMPLE: &[u8] = include_bytes!("../tests/data/imports.thinlto.bc");
    pub const SAMPLE_MODULES: [&str; 3] = ["../f.o", "/tmp/main.o", "libg.a(g.o at 78).3.3460.o"];

    #[test]
    fn reads_the_paths_of_a_real_index() {
        let index = Index::parse(SAMPLE).unwrap();
        assert_eq!(Vec::from_iter(index.modules()), SAMPLE_MODULES);
    }

    #[test]
    fn renumbers_the_values_in_an_index_of_either_llvm_version() {
        const VALUE_GUID: u64 = 16;
        let read_value_numbers = |bytes: &[u8]| {
            let (mut reader, module, table) = find_table(bytes).unwrap();
            reader.records(&table).unwrap();
            let block = reader.enter(SUMMARY_BLOCK, module.width).unwrap();
            let records = reader.records(&block).unwrap().into_iter();
            Vec::from_iter(
                records.filter_map(|record| (record[0] == VALUE_GUID).then(|| record[1])),
            )
        };
        for original in [SAMPLE, include_bytes!("../tests/data/llvm-23.thinlto.bc")] {
            assert!(!read_value_numbers(original).is_sorted());
            let normalized = Index::parse(original).unwrap().renamed(|path| path);
            assert!(read_value_numbers(&normalized).is_sorted());
        }
    }

    proptest! {
        #![proptest_config(crate::tests::seeded())]

        #[test]
        fn renaming_changes_nothing_but_the_paths(path in ".{1,200}") {
            let index = Index::parse(SAMPLE).unwrap();
            let there = index.renamed(|old| if old == "../f.o" { &path } else { old });
            let there = Index::parse(&there).unwrap();
            prop_assert_eq!(there.modules().next(), Some(path.as_str()));
            let back = there.renamed(|old| if old == path { "../f.o" } else { old });
            prop_assert_eq!(back, index.renamed(|old| old));
        }

        #[test]
        fn a_damaged_index_is_refused_or_survives_renaming(place in 0..200usize, byte: u8) {
            let mut bytes = SAMPLE.to_vec();
            bytes[place] = byte;
            if let Some(index) = Index::parse(&bytes) {
                let renamed = Index::parse(&index.renamed(|old| old)).unwrap();
                prop_assert!(renamed.modules().eq(index.modules()));
            }
            prop_assert!(Index::parse(&SAMPLE[..place]).is_none());
        }
    }
}
