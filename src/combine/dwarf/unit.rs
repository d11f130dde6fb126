//! Writing the DIEs of one merged unit.

use gimli::constants::*;

use super::attribute::Attribute;
use super::buffer::{Buffer, ReferenceForm};
use super::expression::{Expression, Storage};
use super::files::FileList;
use super::lines::write_line_table;
use super::lists::{ListKind, ListWriter};
use super::output::{Output, get_header_size};
use super::section::Kind;
use super::tree::{Node, NodeIndex, Source, Tree, Unit};
use super::{Error, Result, UNIT_SUFFIX_SEPARATOR};
use crate::combine::model::Relocation;

pub struct UnitWriter<'w, 'a> {
    pub tree: &'w Tree<'a>,
    pub output: &'w mut Output<'a>,
    pub files: FileList<'a>,
    /// The abbreviation of the current DIE, without its code.
    abbreviation: Buffer,
    /// The attribute values of the current DIE. They follow its code, which depends on their forms.
    values: Buffer,
}

impl<'w, 'a> UnitWriter<'w, 'a> {
    pub fn write_unit(tree: &'w Tree<'a>, unit: &Unit, output: &'w mut Output<'a>) -> Result<()> {
        let info = &mut output.sections[Kind::Info];
        let (format, start) = (info.format, info.len());
        let length = info.begin_table(format.encoding.version);
        if format.encoding.version >= 5 {
            info.write_bytes(&[DW_UT_compile.0, format.encoding.address_size]);
            info.write_section_offset(Kind::Abbrev, 0);
        } else {
            info.write_section_offset(Kind::Abbrev, 0);
            info.write_byte(format.encoding.address_size);
        }

        let first = unit.fragments[0];
        let mut writer = Self {
            tree,
            output,
            files: FileList::new(&tree.get_partition(first).get_fragment(first.die).line_table),
            abbreviation: Buffer::new(format),
            values: Buffer::new(format),
        };
        writer.write_node(unit.root)?;

        let Self { output, files, .. } = writer;
        let info = &mut output.sections[Kind::Info];
        info.end_length(length);
        output.unit_ranges.push(start..info.len());
        let (strings, lines) = (&mut output.line_strings, &mut output.sections[Kind::Line]);
        write_line_table(tree, &unit.fragments, files, strings, lines)
    }

    fn write_node(&mut self, index: NodeIndex) -> Result<()> {
        let node = &self.tree.nodes[index as usize];
        let (partition, unit) = (
            self.tree.get_partition(node.source),
            &self.tree.units[node.unit as usize],
        );
        self.abbreviation.clear();
        self.values.clear();
        (self.abbreviation).write_uleb(partition.get_die(node.source.die).tag.0.into());
        (self.abbreviation).write_byte((!node.children.is_empty()).into());
        for attribute in partition.iter_attributes(node.source.die) {
            let is_omitted = index == unit.root && attribute.is_fragment_specific()
                || node.is_stripped && is_about_code(&attribute);
            if !is_omitted {
                self.copy_attribute(node, &attribute)?;
            }
        }
        if index == unit.root {
            self.add_unit_attributes(unit)?;
        }

        let info = &mut self.output.sections[Kind::Info];
        self.output.node_offsets.push((index, info.len()));
        info.write_uleb(self.output.abbreviations.intern(&self.abbreviation.data));
        info.append(&self.values);
        if !node.children.is_empty() {
            (node.children.iter()).try_for_each(|&child| self.write_node(child))?;
            self.output.sections[Kind::Info].write_byte(0);
        }
        Ok(())
    }

    /// Adds an attribute to the abbreviation, and returns the buffer for its value.
    fn add_attribute(&mut self, name: DwAt, form: DwForm) -> &mut Buffer {
        self.abbreviation.write_uleb(name.0.into());
        self.abbreviation.write_uleb(form.0.into());
        &mut self.values
    }

    fn add_section_offset(&mut self, name: DwAt, kind: Kind, offset: usize) {
        (self.add_attribute(name, DW_FORM_sec_offset)).write_section_offset(kind, offset);
    }

    /// `forms` are those of 1, 2 and 4 bytes.
    fn add_index(&mut self, name: DwAt, index: u64, forms: [DwForm; 3]) {
        let (form, size) = match index {
            ..0x100 => (forms[0], 1),
            0x100..0x10000 => (forms[1], 2),
            _ => (forms[2], 4),
        };
        self.add_attribute(name, form).write_integer(index, size);
    }

    fn add_string(&mut self, name: DwAt, string: &'a [u8]) {
        let entry = self.output.strings.intern(string);
        if self.values.format.encoding.version < 5 {
            (self.add_attribute(name, DW_FORM_strp)).write_section_offset(Kind::Str, entry.offset);
        } else {
            let forms = [DW_FORM_strx1, DW_FORM_strx2, DW_FORM_strx4];
            self.add_index(name, entry.index as u64, forms);
        }
    }

    fn add_reference(&mut self, name: DwAt, node: &Node, target: NodeIndex) {
        if self.tree.nodes[target as usize].unit == node.unit {
            let values = self.add_attribute(name, DW_FORM_ref4);
            values.add_reference(target, ReferenceForm::UnitOffset);
            values.write_integer(0, 4);
        } else {
            let values = self.add_attribute(name, DW_FORM_ref_addr);
            values.add_reference(target, ReferenceForm::Relocation(values.relocations.len()));
            values.write_section_offset(Kind::Info, 0);
        }
    }

    fn copy_attribute(&mut self, node: &Node, attribute: &Attribute) -> Result<()> {
        let (tree, source, name) = (self.tree, node.source, attribute.name);
        let partition = tree.get_partition(source);
        let info = &partition.sections[Kind::Info];
        match attribute.form {
            _ if attribute.is_reference() => {
                let die = partition.get_referenced_die(source.die, attribute)?;
                self.add_reference(name, node, tree.get_node(Source { die, ..source }));
            }
            _ if attribute.is_string() => {
                let mut string = partition.get_string(source.die, attribute)?;
                if name == DW_AT_producer
                    && let Some(end) = memchr::memmem::rfind(string, UNIT_SUFFIX_SEPARATOR)
                {
                    string = &string[..end];
                }
                self.add_string(name, string);
            }
            _ if attribute.is_file_index() => {
                let line_table = &partition.get_fragment(source.die).line_table;
                let index = self.files.translate_index(line_table, attribute.value)?;
                self.add_index(name, index, [DW_FORM_data1, DW_FORM_data2, DW_FORM_data4]);
            }
            DW_FORM_addrx => {
                let address = partition.get_address(source.die, attribute);
                let address = address.ok_or(Error::Unsupported("a partly removed function"))?;
                let index = self.output.addresses.intern(address);
                self.add_attribute(name, DW_FORM_addrx).write_uleb(index);
            }
            DW_FORM_exprloc => {
                let expression = Expression::from_attribute(partition, source.die, attribute);
                let is_kept = match expression.get_storage()? {
                    Storage::Automatic => !node.is_stripped || name != DW_AT_location,
                    Storage::Static => true,
                    Storage::Removed => false,
                };
                if is_kept {
                    self.add_attribute(name, DW_FORM_exprloc);
                    let (addresses, values) = (&mut self.output.addresses, &mut self.values);
                    expression.write(tree, source, addresses, values, Buffer::write_uleb)?;
                }
            }
            DW_FORM_sec_offset if !matches!(name, DW_AT_ranges | DW_AT_location) => {
                return Err(Error::Unsupported("an unknown section offset"));
            }
            DW_FORM_rnglistx | DW_FORM_loclistx | DW_FORM_sec_offset => {
                let kind = ListKind::from_attribute(name).get_section(partition.encoding.version);
                let output = &mut *self.output;
                let mut list = ListWriter::new(&mut output.sections[kind], &mut output.addresses);
                list.copy_list(tree, source, attribute)?;
                let offset = list.finish();
                self.add_section_offset(name, kind, offset);
            }
            DW_FORM_implicit_const => {
                self.add_attribute(name, DW_FORM_implicit_const);
                self.abbreviation.write_sleb(attribute.value as i64);
            }
            // With linker relaxation, a length is a pair of relocations.
            form @ (DW_FORM_addr | DW_FORM_data4 | DW_FORM_data8) => {
                (self.add_attribute(name, form)).copy_from(info, attribute.range.clone());
            }
            form => {
                (self.add_attribute(name, form)).write_bytes(&info.data[attribute.range.clone()])
            }
        }
        Ok(())
    }

    /// Adds the attributes of the unit DIE that combine those of the fragments.
    fn add_unit_attributes(&mut self, unit: &Unit) -> Result<()> {
        let format = self.values.format;
        if format.encoding.version >= 5 {
            for (name, kind) in [
                (DW_AT_str_offsets_base, Kind::StrOffsets),
                (DW_AT_addr_base, Kind::Addr),
            ] {
                self.add_section_offset(name, kind, get_header_size(kind, format));
            }
        }
        let line_table_offset = self.output.sections[Kind::Line].len();
        self.add_section_offset(DW_AT_stmt_list, Kind::Line, line_table_offset);

        let kind = ListKind::Ranges.get_section(format.encoding.version);
        let output = &mut *self.output;
        let mut ranges = ListWriter::new(&mut output.sections[kind], &mut output.addresses);
        let mut macros = None;
        for &root in &unit.fragments {
            let partition = self.tree.get_partition(root);
            for attribute in partition.iter_attributes(root.die) {
                match attribute.name {
                    DW_AT_ranges => ranges.copy_list(self.tree, root, &attribute)?,
                    DW_AT_high_pc => {
                        if let Some(Some(start)) = partition.get_fragment(root.die).base_address {
                            let info = &partition.sections[Kind::Info];
                            let label = info.get_address(attribute.range.start);
                            ranges.write_range(start, get_end_address(start, label, &attribute));
                        }
                    }
                    DW_AT_macros | DW_AT_GNU_macros | DW_AT_macro_info => {
                        macros = Some((root, attribute));
                    }
                    _ => {}
                }
            }
        }
        if !ranges.is_empty() {
            let (offset, address_size) = (ranges.finish(), self.values.address_size());
            (self.add_attribute(DW_AT_low_pc, DW_FORM_addr)).write_integer(0, address_size);
            self.add_section_offset(DW_AT_ranges, kind, offset);
        }
        if let Some((root, attribute)) = macros {
            let (kind, offset) = self.copy_macros(root, &attribute)?;
            self.add_section_offset(attribute.name, kind, offset);
        }
        Ok(())
    }
}

/// With linker relaxation, the length in `high_pc` has a relocation against the end `label`.
fn get_end_address(
    start: Relocation,
    label: Option<Relocation>,
    high_pc: &Attribute,
) -> Relocation {
    let (target, addend) = match label {
        Some(label) => (label.target, label.addend),
        None => (start.target, start.addend + high_pc.value as i64),
    };
    Relocation {
        target,
        addend,
        ..start
    }
}

fn is_about_code(attribute: &Attribute) -> bool {
    matches!(attribute.form, DW_FORM_loclistx | DW_FORM_sec_offset)
        || matches!(
            attribute.name,
            DW_AT_low_pc
                | DW_AT_high_pc
                | DW_AT_ranges
                | DW_AT_frame_base
                | DW_AT_call_all_calls
                | DW_AT_GNU_all_call_sites
        )
}
