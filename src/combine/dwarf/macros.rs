//! Copying a unit's contribution to `.debug_macro` or `.debug_macinfo`.

use gimli::Reader as _;
use gimli::constants::*;

use super::attribute::Attribute;
use super::section::Kind;
use super::tree::Source;
use super::unit::UnitWriter;
use super::{Error, Result};

/// The bit in the header's flags for an offset into `.debug_line`.
const HAS_LINE_TABLE: u8 = 2;

impl UnitWriter<'_, '_> {
    /// Copies the macros that `attribute` of the unit DIE `root` refers to. Returns their position.
    pub fn copy_macros(&mut self, root: Source, attribute: &Attribute) -> Result<(Kind, usize)> {
        let kind = match attribute.name {
            DW_AT_macro_info => Kind::Macinfo,
            _ => Kind::Macro,
        };
        let partition = self.tree.get_partition(root);
        let (fragment, format) = (partition.get_fragment(root.die), partition.encoding.format);
        let mut reader = partition.sections[kind].read_from(attribute.value as usize)?;
        let line_table_offset = self.output.sections[Kind::Line].len();
        let (output, strings) = (&mut self.output.sections[kind], &mut self.output.strings);
        let start = output.len();

        if kind == Kind::Macro {
            let (version, flags) = (reader.read_u16()?, reader.read_u8()?);
            output.write_integer(version.into(), 2);
            output.write_byte(flags);
            if flags & HAS_LINE_TABLE != 0 {
                reader.read_offset(format)?;
                output.write_section_offset(Kind::Line, line_table_offset);
            }
        }
        // The two sections have the same codes up to `DW_MACRO_end_file`.
        loop {
            let code = DwMacro(reader.read_u8()?);
            output.write_byte(code.0);
            match code {
                DwMacro(0) => return Ok((kind, start)),
                DW_MACRO_end_file => continue,
                _ => output.write_uleb(reader.read_uleb128()?),
            }
            match code {
                DW_MACRO_define | DW_MACRO_undef => {
                    output.write_string(reader.read_null_terminated_slice()?.slice());
                }
                DW_MACRO_start_file => {
                    let index = reader.read_uleb128()?;
                    output.write_uleb(self.files.translate_index(&fragment.line_table, index)?);
                }
                DW_MACRO_define_strp | DW_MACRO_undef_strp => {
                    let text =
                        partition.sections[Kind::Str].get_string(reader.read_offset(format)?)?;
                    output.write_section_offset(Kind::Str, strings.intern(text).offset);
                }
                DW_MACRO_define_strx | DW_MACRO_undef_strx => {
                    let text = partition.get_indexed_string(fragment, reader.read_uleb128()?)?;
                    output.write_uleb(strings.intern(text).index as u64);
                }
                _ => return Err(Error::Unsupported("an unknown kind of macro entry")),
            }
        }
    }
}
