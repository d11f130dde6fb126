//! Gives symbols and sections the names and bindings that they have in the whole module.

use std::borrow::Cow;

use bstr::ByteSlice;
use object::elf;

use super::addends;
use super::manifest::{Manifest, Origins};
use super::model::{Header, Object, Relocation, Section, Symbol, Target};

/// Labels whose names go on with the index of their function in the module.
const NUMBERED_LABELS: [&str; 4] = ["GCC_except_table", ".LCPI", ".LJTI", ".LBB"];

pub fn localize_symbols(object: &mut Object, origins: &Origins) {
    for (symbol, entry) in object.symbols.iter_mut().zip(&origins.symbols) {
        symbol.size = entry.and_then(|entry| entry.size).unwrap_or(symbol.size);
        if entry.is_some_and(|entry| entry.is_shared_local) {
            symbol.binding = elf::STB_LOCAL;
            symbol.other = symbol.other.with_visibility(elf::STV_DEFAULT);
        }
    }
}

pub fn restore_names(object: &mut Object, origins: &Origins, manifest: &Manifest) {
    renumber_labels(object, origins);
    let symbols = object
        .symbols
        .iter_mut()
        .filter(|symbol| !symbol.is_removed);
    let sections = object
        .sections
        .iter_mut()
        .zip(&origins.sections)
        .map(|(section, owner)| {
            if let Some(owner) = owner.filter(|_| is_folded(section, manifest)) {
                section.name.to_mut().truncate(owner.base_length);
            }
            &mut section.name
        });
    for name in symbols.map(|symbol| &mut symbol.name).chain(sections) {
        if let Cow::Owned(restored) = manifest.restore_name(name) {
            *name = restored.into();
        }
    }
}

/// Whether a global has `section` to itself only because a partition's options were overridden.
pub fn is_folded(section: &Section, manifest: &Manifest) -> bool {
    manifest.folds_sections && section.group.is_none() && !section.has_flag(elf::SHF_GNU_RETAIN)
}

fn renumber_labels(object: &mut Object, origins: &Origins) {
    // The ranks of the functions of each partition, and of those that are left in all.
    let (mut partitions, mut live_ranks) = (Vec::<Vec<usize>>::new(), Vec::new());
    for (symbol, entry) in object.symbols.iter().zip(&origins.symbols) {
        if let Some((entry, section)) = entry
            .filter(|entry| entry.is_function)
            .zip(symbol.section())
        {
            partitions.resize(partitions.len().max(symbol.partition + 1), Vec::new());
            partitions[symbol.partition].push(entry.rank);
            live_ranks.extend((!object[section].is_removed).then_some(entry.rank));
        }
    }
    partitions
        .iter_mut()
        .for_each(|ranks| ranks.sort_unstable());
    live_ranks.sort_unstable();

    let renumber = |symbol: &Symbol| {
        let (prefix, rest) = NUMBERED_LABELS
            .iter()
            .find_map(|prefix| Some((prefix, symbol.name.strip_prefix(prefix.as_bytes())?)))?;
        let (digits, suffix) =
            rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
        let rank = partitions
            .get(symbol.partition)?
            .get(digits.to_str().ok()?.parse::<usize>().ok()?)?;
        let index = live_ranks.binary_search(rank).ok()?;
        Some([format!("{prefix}{index}").as_bytes(), suffix].concat())
    };
    for (symbol, entry) in object.symbols.iter_mut().zip(&origins.symbols) {
        if symbol.is_local()
            && entry.is_none()
            && let Some(name) = renumber(symbol)
        {
            symbol.name = name.into();
        }
    }
}

/// Refers to a shared private global by its section, where the assembler would, and then removes
/// its symbol.
pub fn omit_private_symbols(object: &mut Object, origins: &Origins) {
    let symbols = object.symbols.iter().zip(&origins.symbols);
    let mut is_omitted: Vec<_> = symbols
        .map(|(symbol, entry)| {
            symbol.is_local()
                && entry.is_some_and(|entry| entry.is_private && entry.is_shared_local)
        })
        .collect();
    let is_private = is_omitted.clone();
    for index in 0..object.sections.len() {
        let mut relocations = std::mem::take(&mut object.sections[index].relocations);
        let user = &object.sections[index];
        if let Target::Symbol(id) = user.signature {
            is_omitted[id.0] = false;
        }
        for relocation in relocations.iter_mut().filter(|_| !user.is_removed) {
            let Target::Symbol(id) = relocation.target else {
                continue;
            };
            if !is_private[id.0] {
                continue;
            }
            let symbol = &object[id];
            if let Some(section) = symbol.section()
                && addends::is_adjustable(&object.header, user, relocation)
                && can_use_section(&object.header, relocation, symbol, &object[section])
            {
                relocation.target = Target::Section(section);
                relocation.addend += symbol.value as i64;
            } else {
                is_omitted[id.0] = false;
            }
        }
        object.sections[index].relocations = relocations;
    }
    for (symbol, _) in object
        .symbols
        .iter_mut()
        .zip(is_omitted)
        .filter(|(_, is_omitted)| *is_omitted)
    {
        if let Some(section) = symbol.section() {
            object.sections[section.0].is_address_significant |= symbol.is_address_significant;
        }
        symbol.is_removed = true;
    }
}

/// Whether `relocation` means the same with the section of `symbol` as its target.
fn can_use_section(
    header: &Header,
    relocation: &Relocation,
    symbol: &Symbol,
    section: &Section,
) -> bool {
    // The linker finds a merged constant by the addend, so that must not point outside it.
    if matches!(symbol.kind, elf::STT_TLS | elf::STT_GNU_IFUNC)
        || (section.has_flag(elf::SHF_MERGE) && relocation.addend != 0)
    {
        return false;
    }
    let kind = relocation.kind;
    match header.machine {
        elf::EM_X86_64 => matches!(
            kind,
            elf::R_X86_64_64
                | elf::R_X86_64_32
                | elf::R_X86_64_32S
                | elf::R_X86_64_PC32
                | elf::R_X86_64_PC64
                | elf::R_X86_64_PLT32
                | elf::R_X86_64_GOTOFF64
        ),
        // gold ignores the addend of `R_386_GOTOFF` in a mergeable section.
        elf::EM_386 => kind != elf::R_386_GOTOFF || !section.has_flag(elf::SHF_MERGE),
        elf::EM_AARCH64 => {
            (elf::R_AARCH64_ABS64..=elf::R_AARCH64_LDST128_ABS_LO12_NC).contains(&kind)
        }
        // A function's symbol says whether it is Thumb code, or where its local entry point is.
        elf::EM_ARM => kind == elf::R_ARM_ABS32 && symbol.kind != elf::STT_FUNC,
        elf::EM_PPC64 => {
            symbol.other.ppc64_local() == 0
                && matches!(
                    kind,
                    elf::R_PPC64_ADDR64
                        | elf::R_PPC64_REL24
                        | elf::R_PPC64_REL32
                        | elf::R_PPC64_REL64
                        | elf::R_PPC64_TOC16_HA
                        | elf::R_PPC64_TOC16_LO
                        | elf::R_PPC64_TOC16_LO_DS
                )
        }
        _ => false,
    }
}
