//! The compact relocation format, which the `object` crate reads but does not write.

use object::write::elf::Rel;

/// Appends a header, and for each of `entries` its differences from the one before.
pub fn encode_crel(entries: &[Rel], has_addends: bool, output: &mut Vec<u8>) {
    const INFALLIBLE: &str = "a Vec accepts every write";
    let offset_bits = entries.iter().fold(8, |bits, entry| bits | entry.r_offset);
    let (shift, flag_count) = (offset_bits.trailing_zeros(), 2 + u32::from(has_addends));
    let header = (entries.len() as u64) << 3 | u64::from(has_addends) << 2 | u64::from(shift);
    leb128::write::unsigned(output, header).expect(INFALLIBLE);

    let (mut offset, mut symbol, mut kind, mut addend) = (0, 0, 0, 0);
    for entry in entries {
        let deltas = [
            i64::from(entry.r_sym.wrapping_sub(symbol) as i32),
            i64::from(entry.r_type.0.wrapping_sub(kind) as i32),
            entry.r_addend.wrapping_sub(addend),
        ];
        let flags = (0..3).fold(0, |flags, bit| flags | u8::from(deltas[bit] != 0) << bit);
        // The flags are the low bits of a ULEB128 number that may have more than 64 bits.
        let distance = entry.r_offset.wrapping_sub(offset) >> shift;
        let high_bits = distance >> (7 - flag_count);
        output.push((distance << flag_count) as u8 & 0x7f | flags | u8::from(high_bits != 0) << 7);
        if high_bits != 0 {
            leb128::write::unsigned(output, high_bits).expect(INFALLIBLE);
        }
        for delta in deltas.into_iter().filter(|&delta| delta != 0) {
            leb128::write::signed(output, delta).expect(INFALLIBLE);
        }
        (offset, symbol, kind, addend) =
            (entry.r_offset, entry.r_sym, entry.r_type.0, entry.r_addend);
    }
}
