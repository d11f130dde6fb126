//! Gives each name one symbol, as the assembler does within a module.

use std::collections::hash_map::Entry;

use bstr::ByteSlice;
use object::{Endian, elf};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Result;
use super::manifest::Manifest;
use super::model::{Definition, Object, SectionId, Symbol, SymbolId, Target};

/// Returns the symbols that some partition declares without a relocation. The IR refers to those,
/// so the whole module would have kept them.
pub fn resolve_symbols(object: &mut Object, manifest: &Manifest) -> Result<Vec<SymbolId>> {
    let is_referenced = object.find_referenced_symbols();
    merge_groups(object);
    let replacements = choose_symbols(object)?;

    let mut retained = Vec::new();
    for (index, &replacement) in replacements.iter().enumerate() {
        let id = SymbolId(index);
        if object[id].is_undefined() && !is_referenced[index] {
            retained.push(replacement);
        }
        if replacement != id {
            object[id].is_removed = true;
            let duplicate = object[id].clone();
            merge_attributes(&mut object[replacement], &duplicate, manifest);
        }
    }
    for section in &mut object.sections {
        let targets = section
            .relocations
            .iter_mut()
            .map(|relocation| &mut relocation.target);
        for target in targets.chain([&mut section.signature]) {
            if let Target::Symbol(id) = target {
                *id = replacements[id.0];
            }
        }
    }
    Ok(retained)
}

/// Code generation repeats COMDAT groups such as `DW.ref.__gxx_personality_v0`, retpoline thunks
/// and type units in each partition, and the first copy stays. Asm in several functions may also
/// add to one group, which then gets the members of all.
fn merge_groups(object: &mut Object) {
    let (mut first_groups, mut duplicates) = (FxHashMap::default(), FxHashMap::default());
    for (id, group) in object.iter_sections() {
        let signature = match group.signature {
            Target::None => continue,
            Target::Symbol(symbol) => &*object[symbol].name,
            Target::Section(section) => &*object[section].name,
        };
        let flags = group
            .data
            .first_chunk()
            .map(|&word| object.header.endian.read_u32(word));
        if flags == Some(elf::GRP_COMDAT.0) {
            let first = *first_groups.entry(signature).or_insert(id);
            duplicates.extend((first != id).then_some((id, first)));
        }
    }
    let get_group = |symbol: &Symbol| object[symbol.section()?].group;
    let mut defined_names = FxHashSet::default();
    let mut copies = FxHashSet::<SectionId>::default();
    for symbol in object.symbols.iter().filter(|symbol| !symbol.is_local()) {
        if let Some(group) = get_group(symbol)
            && !defined_names.insert(&*symbol.name)
        {
            copies.insert(group);
        }
    }
    let members = object
        .sections
        .iter()
        .filter(|section| section.has_flag(elf::SHF_ALLOC));
    let mut extensions: FxHashSet<_> = members.filter_map(|section| section.group).collect();
    extensions.retain(|group| !copies.contains(group));

    for (index, section) in object.sections.iter_mut().enumerate() {
        section.is_removed |= duplicates.contains_key(&SectionId(index));
        if let Some(group) = section.group
            && let Some(&first) = duplicates.get(&group)
        {
            section.group = Some(first);
            section.is_removed |= !extensions.contains(&group);
        }
    }
}

/// For each symbol, the one that stands for its name.
fn choose_symbols(object: &Object) -> Result<Vec<SymbolId>> {
    let mut by_name = FxHashMap::<&[u8], SymbolId>::default();
    by_name.reserve(object.symbols.len() / 2);
    let definitions = || {
        object
            .iter_symbols()
            .filter(|(_, symbol)| !symbol.is_undefined())
    };
    for (id, symbol) in definitions().filter(|(_, symbol)| !symbol.is_local()) {
        match by_name.entry(&symbol.name) {
            Entry::Vacant(entry) => _ = entry.insert(id),
            Entry::Occupied(entry) if can_repeat(&object[*entry.get()], symbol) => {}
            Entry::Occupied(_) => {
                return Err(format!(
                    "symbol '{}' is already defined",
                    symbol.name.as_bstr()
                ));
            }
        }
    }
    for (id, symbol) in definitions().filter(|(_, symbol)| symbol.is_local()) {
        let is_signature = symbol
            .section()
            .is_some_and(|section| object[section].kind == elf::SHT_GROUP);
        if !is_signature && symbol.kind != elf::STT_FILE && !symbol.name.starts_with(b".L") {
            by_name.entry(&symbol.name).or_insert(id);
        }
    }
    let symbols = (0..).map(SymbolId).zip(&object.symbols);
    Ok(symbols
        .map(|(id, symbol)| {
            if symbol.is_local() {
                id
            } else {
                *by_name.entry(&symbol.name).or_insert(id)
            }
        })
        .collect())
}

/// Asm under `.ifndef` defines its symbol once in each partition.
fn can_repeat(first: &Symbol, second: &Symbol) -> bool {
    let is_same_constant = matches!(first.definition, Definition::Reserved(_))
        && (first.definition, first.value) == (second.definition, second.value);
    is_same_constant || second.binding == elf::STB_WEAK
}

fn merge_attributes(symbol: &mut Symbol, duplicate: &Symbol, manifest: &Manifest) {
    symbol.is_address_significant |= duplicate.is_address_significant;
    if !symbol.is_local() && symbol.other.visibility() == elf::STV_DEFAULT {
        symbol.other = symbol.other.with_visibility(duplicate.other.visibility());
    }
    if symbol.is_undefined() {
        // Targets keep a calling convention in the bits above the visibility.
        symbol.other.0 |= duplicate.other.with_visibility(elf::STV_DEFAULT).0;
        symbol.kind = symbol.kind.max(duplicate.kind);
        // Code generation may call a weak `memcpy` from a partition that does not declare it.
        // Otherwise `.weakref` made the symbol weak, which a direct reference overrides.
        if duplicate.binding != symbol.binding {
            let is_weak = manifest.weak_declarations.contains(&*symbol.name);
            symbol.binding = if is_weak {
                elf::STB_WEAK
            } else {
                elf::STB_GLOBAL
            };
        }
    }
}
