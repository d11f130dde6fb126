//! Addends that are stored in a section's data, on targets whose relocations have no such field.

use object::{Endian, elf};

use super::model::{Header, Relocation, Section};

/// The bits of a 32-bit word that hold the addend, if `kind` is a plain data relocation.
fn get_mask(header: &Header, kind: elf::RelocationType) -> Option<u32> {
    match (header.machine, kind) {
        (elf::EM_386, elf::R_386_32 | elf::R_386_PC32 | elf::R_386_PLT32 | elf::R_386_GOTOFF)
        | (elf::EM_ARM, elf::R_ARM_ABS32 | elf::R_ARM_REL32 | elf::R_ARM_TARGET1)
        | (elf::EM_MIPS, elf::R_MIPS_32) => Some(u32::MAX),
        (elf::EM_ARM, elf::R_ARM_PREL31) => Some(u32::MAX >> 1),
        _ => None,
    }
}

/// Whether a change to the `addend` of a relocation of `section` reaches the output.
pub fn is_adjustable(header: &Header, section: &Section, relocation: &Relocation) -> bool {
    section.relocation_format.has_addends() || get_mask(header, relocation.kind).is_some()
}

/// The addend that `data` holds for `relocation`, or 0 if its type is not a plain one.
pub fn load_addend(header: &Header, data: &[u8], relocation: &Relocation) -> Option<i64> {
    let Some(mask) = get_mask(header, relocation.kind) else {
        return Some(0);
    };
    let bytes = data.get(relocation.offset as usize..)?.first_chunk()?;
    let unused_bits = mask.leading_zeros();
    Some(((header.endian.read_u32(*bytes) << unused_bits) as i32 >> unused_bits).into())
}

pub fn store_addend(header: &Header, data: &mut [u8], relocation: &Relocation) {
    if let Some(mask) = get_mask(header, relocation.kind)
        && let Some(bytes) = data[relocation.offset as usize..].first_chunk_mut()
    {
        let word = header.endian.read_u32(*bytes) & !mask | relocation.addend as u32 & mask;
        *bytes = header.endian.write_u32(word);
    }
}
