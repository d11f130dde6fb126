//! The build attributes that LLVM derives from all the functions of a 32-bit Arm module.

use std::collections::BTreeSet;

use object::read::elf::AttributesSection;
use object::write::elf::AttributesWriter;
use object::{Endianness, elf};

const TAG_FP_DENORMAL: u64 = 20;
const TAG_FP_EXCEPTIONS: u64 = 21;
const TAG_OPTIMIZATION_GOALS: u64 = 30;
/// Both floating-point tags have this value when functions disagree.
const IEEE_BEHAVIOR: u64 = 1;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Value<'data> {
    Integer(u64),
    String(&'data [u8]),
}

/// The attributes of a section that has only those of the vendor `aeabi` for the whole file.
fn parse_attributes(endian: Endianness, data: &[u8]) -> Option<Vec<(u64, Value<'_>)>> {
    let section = AttributesSection::<elf::FileHeader32<_>>::new(endian, data).ok()?;
    let subsections: Vec<_> = section.subsections().ok()?.collect();
    let [Ok(subsection)] = subsections.as_slice() else {
        return None;
    };
    let mut reader = subsection.subsubsections().next().ok()??.attributes();
    let mut attributes = Vec::new();
    while let Some(tag) = reader.read_tag().ok()? {
        attributes.push(match tag {
            // `Tag_compatibility` has two values, and only asm sets it.
            32 => return None,
            4 | 5 => (tag, Value::String(reader.read_string().ok()?)),
            33.. if tag % 2 == 1 => (tag, Value::String(reader.read_string().ok()?)),
            _ => (tag, Value::Integer(reader.read_integer().ok()?)),
        });
    }
    Some(attributes)
}

/// Returns `base` with the values that the functions behind all of `copies` give together.
pub fn merge_attributes(endian: Endianness, base: &[u8], copies: &[&[u8]]) -> Option<Vec<u8>> {
    let copies: Vec<_> = copies
        .iter()
        .map(|copy| parse_attributes(endian, copy))
        .collect::<Option<_>>()?;
    let mut writer = AttributesWriter::new(endian);
    writer.start_subsection(b"aeabi");
    writer.start_subsubsection(elf::Tag_File);
    for (tag, own_value) in parse_attributes(endian, base)? {
        let find_value =
            |copy: &Vec<(u64, _)>| Some(copy.iter().find(|(found, _)| *found == tag)?.1);
        let values: BTreeSet<Option<Value>> = copies.iter().map(find_value).collect();
        let common_value = values
            .first()
            .copied()
            .filter(|_| values.len() == 1)
            .flatten();
        let value = match tag {
            TAG_FP_DENORMAL | TAG_FP_EXCEPTIONS => {
                common_value.or(Some(Value::Integer(IEEE_BEHAVIOR)))
            }
            TAG_OPTIMIZATION_GOALS => common_value,
            _ => Some(own_value),
        };
        let Some(value) = value else { continue };
        writer.write_attribute_tag(tag);
        match value {
            Value::Integer(number) => writer.write_attribute_integer(number),
            Value::String(text) => writer.write_attribute_string(text),
        }
    }
    writer.end_subsubsection();
    writer.end_subsection();
    Some(writer.data())
}
