//! The file lists in the headers of line tables.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::ops::Range;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use gimli::constants::*;
use gimli::{AttributeValue, DebugLine, DebugLineOffset, Encoding};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use xxhash_rust::xxh3::xxh3_128;

use super::buffer::Buffer;
use super::section::{InputSections, Kind, Reader};
use super::tables::StringTable;
use super::{Error, Result};

#[derive(Clone)]
pub struct File<'a> {
    /// A hash of the full path.
    pub key: u128,
    directory: Cow<'a, [u8]>,
    name: &'a [u8],
    checksum: Option<[u8; 16]>,
    source: Option<&'a [u8]>,
}

#[derive(Default)]
pub struct InputLineTable<'a> {
    /// The size of the header and the program.
    pub size: usize,
    /// The header from `minimum_instruction_length` to `standard_opcode_lengths`.
    pub parameters: &'a [u8],
    /// The operand counts of the standard opcodes, from opcode 1.
    pub operand_counts: &'a [u8],
    /// The range of the program in `.debug_line`.
    pub program: Range<usize>,
    /// The directory that relative paths start from.
    directory: &'a [u8],
    files: Vec<File<'a>>,
    /// The index of the first file: 0 from DWARF 5 on, and 1 before.
    first_index: u64,
}

impl<'a> InputLineTable<'a> {
    pub fn parse(
        sections: &'a InputSections,
        encoding: Encoding,
        offset: u64,
        unit_directory: &'a [u8],
    ) -> Result<Self> {
        let (section, offset) = (&sections[Kind::Line], offset as usize);
        let lines = DebugLine::from(section.read_from(0)?);
        let program = lines.program(DebugLineOffset(offset), encoding.address_size, None, None)?;
        let header = program.header();
        if header.encoding() != encoding {
            return Err(Error::Unsupported("a line table of another DWARF version"));
        }
        let get_string = |value: AttributeValue<Reader<'a>>| match value {
            AttributeValue::String(string) => Ok(string.slice()),
            AttributeValue::DebugLineStrRef(offset) => sections[Kind::LineStr].get_string(offset.0),
            _ => Err(Error::Unsupported("an unknown form in a line table")),
        };
        let get_directory = |index| {
            header
                .directory(index)
                .map_or(Ok(unit_directory), get_string)
        };
        let base = get_directory(0)?;
        let parse_file = |entry: &gimli::FileEntry<Reader<'a>>| {
            let directory = match entry.directory_index() {
                0 => &[],
                index => get_directory(index)?,
            };
            let name = get_string(entry.path_name())?;
            Ok(File {
                key: xxh3_128(&join_paths(&join_paths(base, directory), name)),
                directory: directory.into(),
                name,
                checksum: header.file_has_md5().then(|| *entry.md5()),
                source: entry.source().map(get_string).transpose()?,
            })
        };

        let size = header.unit_length() + usize::from(encoding.format.initial_length_size());
        let operand_counts = header.standard_opcode_lengths().slice();
        let program_start = offset + size - header.raw_program_buf().slice().len();
        let parameters_start = program_start - header.header_length();
        Ok(Self {
            size,
            parameters: &section.data[parameters_start..][..6 + operand_counts.len()],
            operand_counts,
            program: program_start..offset + size,
            directory: base,
            files: (header.file_names().iter().map(parse_file)).collect::<Result<_>>()?,
            first_index: u64::from(encoding.version < 5),
        })
    }

    pub fn get_file(&self, index: u64) -> Result<&File<'a>> {
        let file = self
            .files
            .get(index.wrapping_sub(self.first_index) as usize);
        file.ok_or(Error::Unsupported("a file index outside its line table"))
    }
}

/// The file list of a merged unit. It takes a file when something first refers to it.
pub struct FileList<'a> {
    directory: &'a [u8],
    files: IndexMap<u128, File<'a>, FxBuildHasher>,
    first_index: u64,
}

impl<'a> FileList<'a> {
    /// `table` belongs to one of the unit's fragments.
    pub fn new(table: &InputLineTable<'a>) -> Self {
        // In DWARF 5, file 0 is the unit's own source file.
        let primary = table.get_file(0).map(|file| (file.key, file.clone()));
        Self {
            directory: table.directory,
            files: primary.into_iter().collect(),
            first_index: table.first_index,
        }
    }

    /// Translates a file `index` of `table`, which may belong to another unit.
    pub fn translate_index(&mut self, table: &InputLineTable<'a>, index: u64) -> Result<u64> {
        let file = table.get_file(index)?;
        let entry = self.files.entry(file.key);
        let translated = entry.index() as u64 + self.first_index;
        entry.or_insert_with(|| {
            let mut file = file.clone();
            if table.directory != self.directory {
                file.directory = join_paths(table.directory, &file.directory).into();
            }
            file
        });
        Ok(translated)
    }

    /// Writes the directories and files of a line table's header.
    pub fn write(&self, output: &mut Buffer, strings: &mut StringTable<'a>) {
        // The empty path stands for the unit's directory, which has index 0.
        let mut directories = IndexSet::<_, FxBuildHasher>::from_iter([Cow::Borrowed(&[][..])]);
        let files = self.files.values();
        let files: Vec<_> = files
            .map(|file| (file, directories.insert_full(file.directory.clone()).0))
            .collect();

        if output.format.encoding.version < 5 {
            (directories.iter().skip(1)).for_each(|directory| output.write_string(directory));
            output.write_byte(0);
            for (file, directory_index) in files {
                output.write_string(file.name);
                output.write_uleb(directory_index as u64);
                // The modification time and the size are unknown.
                output.write_bytes(&[0, 0]);
            }
            output.write_byte(0);
            return;
        }

        let mut write_string = |output: &mut Buffer, string: Cow<'a, [u8]>| {
            output.write_section_offset(Kind::LineStr, strings.intern(string).offset);
        };
        write_entry_format(output, &[(DW_LNCT_path, DW_FORM_line_strp)]);
        output.write_uleb(directories.len() as u64);
        write_string(output, self.directory.into());
        (directories.into_iter().skip(1)).for_each(|directory| write_string(output, directory));

        let has_checksums = files.iter().all(|(file, _)| file.checksum.is_some());
        let has_sources = files.iter().any(|(file, _)| file.source.is_some());
        let mut columns = vec![
            (DW_LNCT_path, DW_FORM_line_strp),
            (DW_LNCT_directory_index, DW_FORM_udata),
        ];
        columns.extend(has_checksums.then_some((DW_LNCT_MD5, DW_FORM_data16)));
        columns.extend(has_sources.then_some((DW_LNCT_LLVM_source, DW_FORM_line_strp)));
        write_entry_format(output, &columns);
        output.write_uleb(files.len() as u64);
        for (file, directory_index) in files {
            write_string(output, file.name.into());
            output.write_uleb(directory_index as u64);
            if let Some(checksum) = file.checksum.filter(|_| has_checksums) {
                output.write_bytes(&checksum);
            }
            if has_sources {
                write_string(output, file.source.unwrap_or_default().into());
            }
        }
    }
}

fn write_entry_format(output: &mut Buffer, columns: &[(DwLnct, DwForm)]) {
    output.write_byte(columns.len() as u8);
    for (content, form) in columns {
        output.write_uleb(content.0.into());
        output.write_uleb(form.0.into());
    }
}

fn join_paths(base: &[u8], path: &[u8]) -> Vec<u8> {
    if path.is_empty() {
        return base.to_vec();
    }
    let joined = Path::new(OsStr::from_bytes(base)).join(OsStr::from_bytes(path));
    joined.into_os_string().into_vec()
}
