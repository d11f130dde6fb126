//! The sections and symbols that LLVM emits once for a module, and so once for each partition.
//!
//! Tables that are plain lists of entries need nothing here, because `layout` concatenates them.

use bstr::ByteSlice;
use object::{Endian, elf};
use rustc_hash::{FxHashMap, FxHashSet};

use super::arm_attributes;
use super::manifest::{Manifest, Origins, Output};
use super::model::{
    Object, R_NONE, Relocation, RelocationFormat, SHT_LLVM_CALL_GRAPH_PROFILE, Section, SectionId,
    Target,
};

/// Sections that describe the whole object. Module flags and the module's asm decide their contents.
const SINGLETONS: [&str; 6] = [
    ".note.gnu.property",
    ".note.GNU-stack",
    ".ARM.attributes",
    ".riscv.attributes",
    ".gnu.attributes",
    "objc_imageinfo",
];

/// The size of an entry of the call-graph profile, which has two relocations at its offset.
const CALL_EDGE_SIZE: usize = 8;

pub fn merge_tables(object: &mut Object, manifest: &Manifest) {
    let mut copies = FxHashMap::<&str, Vec<SectionId>>::default();
    for (id, section) in object
        .iter_sections()
        .filter(|(_, section)| section.group.is_none())
    {
        let mut names = SINGLETONS.into_iter().chain([".comment"]);
        if let Some(name) = names.find(|name| name.as_bytes() == &*section.name) {
            copies.entry(name).or_default().push(id);
        }
    }
    for (name, ids) in copies {
        if name == ".comment" {
            merge_comments(object, &ids);
        } else {
            keep_one_copy(object, &ids, manifest.asm_partition);
        }
    }

    add_no_split_stack_note(object);

    let mut file_names = FxHashSet::default();
    for symbol in object
        .symbols
        .iter_mut()
        .filter(|symbol| symbol.kind == elf::STT_FILE)
    {
        symbol.is_removed = !file_names.insert(symbol.name.clone());
    }
}

fn keep_one_copy(object: &mut Object, ids: &[SectionId], asm_partition: usize) {
    // Asm only adds to these sections, so the longest copy has what the others have.
    let key = |&&id: &&SectionId| (object[id].size(), object[id].partition == asm_partition);
    let Some(&kept) = ids.iter().max_by_key(key) else {
        return;
    };
    let partition = object[kept].partition;
    if object.header.machine == elf::EM_ARM && object[kept].kind == elf::SHT_ARM_ATTRIBUTES {
        let with_code = find_partitions(object, has_code);
        let copies = ids
            .iter()
            .map(|&id| &object[id])
            .filter(|copy| with_code.contains(&copy.partition));
        let copies: Vec<_> = copies.map(|copy| &*copy.data).collect();
        if let Some(merged) =
            arm_attributes::merge_attributes(object.header.endian, &object[kept].data, &copies)
        {
            object[kept].data = merged.into();
        }
    }
    for &id in ids.iter().filter(|&&id| id != kept) {
        // One trampoline makes the stack executable.
        object[kept].flags.0 |= object[id].flags.0 & elf::SHF_EXECINSTR.0;
        object[id].is_removed = object[id].partition != partition;
    }
}

fn find_partitions(object: &Object, selects: impl Fn(&Section) -> bool) -> FxHashSet<usize> {
    let sections = object
        .iter_sections()
        .filter(|(_, section)| selects(section));
    sections.map(|(_, section)| section.partition).collect()
}

fn has_code(section: &Section) -> bool {
    section.has_flag(elf::SHF_EXECINSTR) && section.size() != 0
}

/// gold requires this note of a split-stack object in which some function lacks the prologue.
fn add_no_split_stack_note(object: &mut Object) {
    let with_note = find_partitions(object, |section| *section.name == *b".note.GNU-split-stack");
    if !with_note.is_empty() && !find_partitions(object, has_code).is_subset(&with_note) {
        let note = Section::new(b".note.GNU-no-split-stack", elf::SHT_PROGBITS);
        let with_same_note = find_partitions(object, |section| section.name == note.name);
        object
            .sections
            .extend(with_same_note.is_empty().then_some(note));
    }
}

/// Code refers to an exported global by its local alias, but tables name the global itself.
pub fn replace_local_aliases(object: &mut Object, origins: &Origins) {
    let entries = || {
        object
            .iter_symbols()
            .filter_map(|(id, _)| Some((id, origins.symbols[id.0]?)))
    };
    let aliases = entries().filter(|(_, entry)| entry.is_local_alias);
    let aliases: FxHashMap<_, _> = aliases.map(|(id, entry)| (entry.rank, id)).collect();
    let globals = entries().filter(|(_, entry)| !entry.is_local_alias);
    let globals: FxHashMap<_, _> = globals
        .filter_map(|(id, entry)| Some((*aliases.get(&entry.rank)?, id)))
        .collect();

    for (&alias, &global) in &globals {
        object[global].is_address_significant |=
            std::mem::take(&mut object[alias].is_address_significant);
    }
    let profiles = object
        .sections
        .iter_mut()
        .filter(|section| section.kind == SHT_LLVM_CALL_GRAPH_PROFILE);
    for relocation in profiles.flat_map(|section| &mut section.relocations) {
        if let Target::Symbol(id) = &mut relocation.target {
            *id = globals.get(id).copied().unwrap_or(*id);
        }
    }
}

/// Adds the manifest's call-graph profile. Symbols must still have the names that partitions use.
pub fn add_call_edges(object: &mut Object, manifest: &Manifest) {
    if manifest.call_edges.is_empty() {
        return;
    }
    let symbols: FxHashMap<_, _> = object
        .iter_symbols()
        .map(|(id, symbol)| (&*symbol.name, id))
        .collect();
    let mut section = Section {
        flags: elf::SHF_EXCLUDE,
        entry_size: CALL_EDGE_SIZE as u64,
        relocation_format: RelocationFormat::Rel,
        ..Section::new(b".llvm.call-graph-profile", SHT_LLVM_CALL_GRAPH_PROFILE)
    };
    for (names, weight) in &manifest.call_edges {
        let [Some(&caller), Some(&callee)] =
            names.each_ref().map(|name| symbols.get(name.as_slice()))
        else {
            continue;
        };
        // Separate objects cannot refer to each other's locals without exporting them.
        if manifest.output != Output::Combined
            && [caller, callee].iter().any(|&id| object[id].is_local())
        {
            continue;
        }
        let offset = section.size();
        let create_relocation = |id| Relocation {
            offset,
            kind: R_NONE,
            target: Target::Symbol(id),
            addend: 0,
        };
        section
            .relocations
            .extend([caller, callee].map(create_relocation));
        section
            .data
            .to_mut()
            .extend(object.header.endian.write_u64(*weight));
    }
    object.sections.push(section);
}

/// The first partition has the compilers' identifications, and each partition has Ingot's.
fn merge_comments(object: &mut Object, ids: &[SectionId]) {
    let mut merged = object[ids[0]].data.to_vec();
    let mut known: FxHashSet<_> = merged.split_str("\0").map(<[u8]>::to_vec).collect();
    for &id in &ids[1..] {
        for comment in object[id].data.split_str("\0") {
            if known.insert(comment.to_vec()) {
                merged.extend([comment, b"\0"].concat());
            }
        }
        object[id].is_removed = true;
    }
    object[ids[0]].data = merged.into();
}

/// Removes the entries of call-graph profile `id` whose caller or callee was removed.
pub fn remove_dead_call_edges(object: &mut Object, id: SectionId) {
    let (mut weights, mut relocations) = (Vec::new(), Vec::new());
    let edges = object[id]
        .relocations
        .chunks(2)
        .zip(object[id].data.chunks(CALL_EDGE_SIZE));
    for (ends, weight) in
        edges.filter(|(ends, _)| !ends.iter().any(|end| object.is_removed(end.target)))
    {
        let offset = weights.len() as u64;
        relocations.extend(ends.iter().map(|end| Relocation { offset, ..*end }));
        weights.extend(weight);
    }
    (object[id].data, object[id].relocations) = (weights.into(), relocations);
}
