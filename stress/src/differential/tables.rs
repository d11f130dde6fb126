//! The facts in symbol tables, section headers, notes and data.

use anyhow::Result;
use object::{Object, ObjectSection, ObjectSymbol, SectionFlags, SectionKind, SymbolKind, elf};

use super::image::{Image, normalize_name};
use super::{Facts, Strictness, add_fact};

/// Sections that are there only if some code needs them.
const OPTIONAL_SECTIONS: [&str; 12] = [
    ".bss",
    ".data",
    ".debug_",
    ".gcc_except_table",
    ".got",
    ".plt",
    ".rel",
    ".rodata",
    ".tbss",
    ".tdata",
    ".text",
    ".tm_clone_table",
];

pub fn describe_symbols(image: &Image, strictness: Strictness, facts: &mut Facts) {
    let file = &image.file;
    let symbols = file.symbols().map(|symbol| (false, symbol));
    for (is_dynamic, symbol) in symbols.chain(file.dynamic_symbols().map(|symbol| (true, symbol))) {
        let name = normalize_name(symbol.name().unwrap_or_default());
        // Arm's mapping symbols are repeated at the start of each input section.
        if name.is_empty() || name.starts_with('$') || symbol.kind() == SymbolKind::Section {
            continue;
        }
        let section = symbol.section_index();
        let section = section.and_then(|index| file.section_by_index(index).ok()?.name().ok());
        let mut text = format!(
            "{:?} in {}",
            symbol.flags(),
            normalize_name(section.unwrap_or("none"))
        );
        if strictness == Strictness::Code {
            text += &format!(", size {}", symbol.size());
        }
        // Whether a promoted local survives may differ, but not that one is promoted.
        let is_local = symbol.is_local() || symbol.is_undefined() || name.contains(".llvm.");
        match (is_dynamic, is_local) {
            (true, _) if !symbol.is_undefined() => add_fact(facts, format!("export {name}"), &text),
            (true, _) => add_fact(facts, format!("local import {name}"), &text),
            (false, false) => add_fact(facts, format!("symbol {name}"), &text),
            // Statics of several files may share a name, and any of them may be inlined.
            (false, true) if strictness == Strictness::Interface => {
                facts.insert(format!("local {name}"), format!("{:?}", symbol.flags()));
                if name.contains(".llvm.") {
                    facts.insert("promoted locals".into(), String::new());
                }
            }
            (false, true) => add_fact(facts, format!("local {name}"), &text),
        }
    }
}

pub fn describe_sections(image: &Image, facts: &mut Facts) -> Result<()> {
    for section in image.file.sections() {
        let name = normalize_name(section.name()?);
        // These depend on how the debug info is encoded. What it says is compared through gdb.
        if name.contains(".debug_") && !name.ends_with(".debug_info") {
            continue;
        }
        let is_optional = OPTIONAL_SECTIONS
            .iter()
            .any(|prefix| name.starts_with(prefix));
        let prefix = if is_optional { "optional " } else { "" };
        let mut text = match section.flags() {
            // An output section is mergeable only if all its inputs happen to be.
            SectionFlags::Elf { sh_type, sh_flags } if is_optional => {
                format!(
                    "{sh_type:?} {:#x}",
                    sh_flags.0 & !(elf::SHF_MERGE.0 | elf::SHF_STRINGS.0)
                )
            }
            flags => format!("{flags:?}"),
        };
        let has_fixed_contents = section.kind() == SectionKind::Note && !name.contains("build-id");
        if has_fixed_contents || name == ".comment" || name.ends_with(".attributes") {
            text += &format!(" {}", section.data()?.escape_ascii());
        }
        add_fact(facts, format!("{prefix}section {name}"), &text);
    }
    Ok(())
}

/// The contents of each variable, and of the sections that programs and their runtime walk.
pub fn describe_data(image: &Image, facts: &mut Facts) {
    if image.is_relocatable() {
        return;
    }
    let sections = image.file.sections().filter_map(|section| {
        let name = section.name().ok()?;
        let is_table =
            !name.starts_with('.') || name.ends_with("_array") || name == ".llvm_stackmaps";
        is_table.then(|| (section.address(), name, section.size()))
    });
    for (address, name, size) in image.list_symbols().chain(sections) {
        let Some((section, data)) = image.find_data(address) else {
            continue;
        };
        // The first two describe the layout, and profiles hold the names of promoted locals.
        if [".dynamic", ".got", "__llvm_prf_"]
            .iter()
            .any(|prefix| section.starts_with(prefix))
        {
            continue;
        }
        let section = image.file.section_by_name(section);
        if section.is_some_and(|section| section.kind() == SectionKind::Text) {
            continue;
        }
        let words = data[..data.len().min(size as usize)]
            .chunks(8)
            .zip((address..).step_by(8));
        let words: Vec<_> = words
            .map(|(word, address)| image.describe_word(address, word))
            .collect();
        add_fact(facts, format!("contents of {name}"), &words.join("\n"));
    }
}
