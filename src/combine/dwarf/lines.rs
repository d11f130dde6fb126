//! Concatenating the line programs of a unit's fragments.

use gimli::Reader as _;
use gimli::constants::*;

use super::buffer::Buffer;
use super::files::{FileList, InputLineTable};
use super::section::{InputSection, Kind};
use super::tables::StringTable;
use super::tree::{Source, Tree};
use super::{Error, Result};

/// Writes the line table of the unit with these `fragments`.
pub fn write_line_table<'a>(
    tree: &Tree<'a>,
    fragments: &[Source],
    mut files: FileList<'a>,
    strings: &mut StringTable<'a>,
    output: &mut Buffer,
) -> Result<()> {
    let get_table = |root: Source| &tree.get_partition(root).get_fragment(root.die).line_table;
    let parameters = get_table(fragments[0]).parameters;
    let mut program = Buffer::new(output.format);
    for &root in fragments {
        if get_table(root).parameters != parameters {
            return Err(Error::Unsupported("line tables with different parameters"));
        }
        let section = &tree.get_partition(root).sections[Kind::Line];
        copy_program(section, get_table(root), &mut files, &mut program)?;
    }

    let encoding = output.format.encoding;
    let table = output.begin_table(encoding.version);
    if encoding.version >= 5 {
        output.write_bytes(&[encoding.address_size, 0]);
    }
    let header = output.begin_length();
    output.write_bytes(parameters);
    files.write(output, strings);
    output.end_length(header);
    output.append(&program);
    output.end_length(table);
    Ok(())
}

/// Copies the sequences of live code, and translates their file indices.
fn copy_program<'a>(
    section: &InputSection,
    table: &InputLineTable<'a>,
    files: &mut FileList<'a>,
    output: &mut Buffer,
) -> Result<()> {
    let mut reader = section.read_from(table.program.start)?;
    // The offset and the end of each `DW_LNS_set_file` in the sequence, with its operand.
    let mut file_changes = Vec::new();
    while let start = section.get_offset(&reader)
        && start < table.program.end
    {
        let mut is_live = false;
        loop {
            let offset = section.get_offset(&reader);
            match DwLns(reader.read_u8()?) {
                DwLns(0) => {
                    let length = reader.read_uleb128()? as usize;
                    let operand = section.get_offset(&reader) + 1;
                    match DwLne(reader.split(length)?.read_u8()?) {
                        DW_LNE_end_sequence => break,
                        DW_LNE_set_address => is_live |= section.get_address(operand).is_some(),
                        _ => {}
                    }
                }
                DW_LNS_set_file => {
                    let index = reader.read_uleb128()?;
                    file_changes.push((offset, section.get_offset(&reader), index));
                }
                DW_LNS_fixed_advance_pc => reader.skip(2)?,
                DwLns(opcode) => {
                    let count = table.operand_counts.get(usize::from(opcode) - 1);
                    (0..count.copied().unwrap_or(0)).try_for_each(|_| reader.skip_leb128())?;
                }
            }
        }
        if is_live {
            // A sequence starts in file 1.
            if file_changes.first().is_none_or(|change| change.0 != start) {
                file_changes.insert(0, (start, start, 1));
            }
            let (mut copied, mut current_index) = (start, 1);
            for &(offset, end, index) in &file_changes {
                output.copy_from(section, copied..offset);
                copied = end;
                let index = files.translate_index(table, index)?;
                if std::mem::replace(&mut current_index, index) != index {
                    output.write_byte(DW_LNS_set_file.0);
                    output.write_uleb(index);
                }
            }
            output.copy_from(section, copied..section.get_offset(&reader));
        }
        file_changes.clear();
    }
    Ok(())
}
