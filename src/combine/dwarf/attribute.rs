//! Decoding the attributes of a DIE.

use std::ops::Range;

use gimli::constants::*;
use gimli::{AttributeSpecification, Encoding, Reader as _};

use super::section::{InputSection, Reader};
use super::{Error, Result};

#[derive(Clone)]
pub struct Attribute {
    pub name: DwAt,
    pub form: DwForm,
    /// The constant, offset or index that the form encodes. It is 0 for other forms.
    pub value: u64,
    /// Its bytes in `.debug_info`. For `DW_FORM_exprloc` they exclude the length.
    pub range: Range<usize>,
}

impl Attribute {
    /// `reader` is positioned in `section`.
    #[inline]
    pub fn read(
        section: &InputSection,
        reader: &mut Reader,
        specification: &AttributeSpecification,
        encoding: Encoding,
    ) -> Result<Self> {
        let (name, form) = (specification.name(), specification.form());
        let mut start = section.get_offset(reader);
        let skip = |reader: &mut Reader, length: u64| reader.skip(length as usize).map(|()| 0);
        let value = match form {
            DW_FORM_flag_present => 1,
            DW_FORM_implicit_const => specification.implicit_const_value().unwrap_or(0) as u64,
            DW_FORM_data1 | DW_FORM_flag | DW_FORM_strx1 => reader.read_u8()?.into(),
            DW_FORM_data2 | DW_FORM_strx2 => reader.read_u16()?.into(),
            DW_FORM_strx3 => reader.read_uint(3)?,
            DW_FORM_data4 | DW_FORM_strx4 | DW_FORM_ref4 => reader.read_u32()?.into(),
            DW_FORM_data8 => reader.read_u64()?,
            DW_FORM_data16 => skip(reader, 16)?,
            DW_FORM_sdata => reader.read_sleb128()? as u64,
            DW_FORM_udata | DW_FORM_strx | DW_FORM_addrx | DW_FORM_loclistx | DW_FORM_rnglistx => {
                reader.read_uleb128()?
            }
            DW_FORM_addr => reader.read_address(encoding.address_size)?,
            DW_FORM_strp | DW_FORM_sec_offset | DW_FORM_ref_addr => {
                reader.read_offset(encoding.format)? as u64
            }
            DW_FORM_string => reader.read_null_terminated_slice().map(|_| 0)?,
            DW_FORM_exprloc => {
                let length = reader.read_uleb128()?;
                start = section.get_offset(reader);
                skip(reader, length)?
            }
            DW_FORM_block | DW_FORM_block1 | DW_FORM_block2 | DW_FORM_block4 => {
                let length = match form {
                    DW_FORM_block1 => reader.read_uint(1)?,
                    DW_FORM_block2 => reader.read_uint(2)?,
                    DW_FORM_block4 => reader.read_uint(4)?,
                    _ => reader.read_uleb128()?,
                };
                skip(reader, length)?
            }
            _ => return Err(Error::Unsupported("an unknown attribute form")),
        };
        Ok(Self {
            name,
            form,
            value,
            range: start..section.get_offset(reader),
        })
    }

    pub fn is_string(&self) -> bool {
        matches!(
            self.form,
            DW_FORM_string
                | DW_FORM_strp
                | DW_FORM_strx
                | DW_FORM_strx1
                | DW_FORM_strx2
                | DW_FORM_strx3
                | DW_FORM_strx4
        )
    }

    pub fn is_reference(&self) -> bool {
        matches!(self.form, DW_FORM_ref4 | DW_FORM_ref_addr)
    }

    pub fn is_file_index(&self) -> bool {
        matches!(self.name, DW_AT_decl_file | DW_AT_call_file)
    }

    /// Whether it is an attribute of a unit DIE that differs between the unit's fragments.
    pub fn is_fragment_specific(&self) -> bool {
        self.form == DW_FORM_sec_offset
            || matches!(self.name, DW_AT_low_pc | DW_AT_high_pc | DW_AT_ranges)
    }
}
