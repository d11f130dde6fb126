//! Orders sections as the whole module has them, and concatenates those that it has once.

use std::borrow::Cow;

use object::elf;
use rustc_hash::FxHashMap;

use super::manifest::{Manifest, Origins};
use super::model::{Definition, Object, R_NONE, SHT_LLVM_SYMPART, Section, SectionId, Target};
use super::{addends, eh_frame, names};

const X86_NOP: u8 = 0x90;

/// For each section, a key that sorts it as in the whole module. It keeps a partition's own order.
pub fn rank_sections(object: &Object, origins: &Origins, manifest: &Manifest) -> Vec<usize> {
    let owners = origins.sections.iter();
    let mut first_ranks: Vec<_> = owners
        .map(|owner| owner.map(|owner| owner.entry.rank))
        .collect();
    for (symbol, entry) in object.symbols.iter().zip(&origins.symbols) {
        if let Some((entry, id)) = entry.zip(symbol.section())
            && origins.sections[id.0].is_none()
            && !object[id].has_flag(elf::SHF_MERGE)
        {
            first_ranks[id.0] =
                Some(first_ranks[id.0].map_or(entry.rank, |rank| rank.min(entry.rank)));
        }
    }
    // What follows the last code of a partition was emitted with variables, after all functions.
    let function_count = manifest
        .entries
        .values()
        .filter(|entry| entry.is_function)
        .count();
    let code = object
        .iter_sections()
        .filter(|(_, section)| section.has_flag(elf::SHF_EXECINSTR));
    let last_code: FxHashMap<_, _> = code.map(|(id, section)| (section.partition, id)).collect();
    for (id, section) in object.iter_sections() {
        if section.group.is_none()
            && section.link.is_none()
            && last_code.get(&section.partition) < Some(&id)
        {
            first_ranks[id.0].get_or_insert(function_count);
        }
    }
    let (mut partition, mut rank) = (usize::MAX, 0);
    let sections = object.sections.iter().zip(first_ranks);
    sections
        .map(|(section, first_rank)| {
            if std::mem::replace(&mut partition, section.partition) != section.partition {
                // The module's asm comes before all globals.
                rank = usize::from(partition != manifest.asm_partition);
            }
            let is_attached = section.group.is_some() || section.link.is_some();
            if eh_frame::is_eh_frame(section) || !(section.has_flag(elf::SHF_ALLOC) || is_attached)
            {
                return usize::MAX;
            }
            // It exists from the start, whichever function is the first to use it.
            if *section.name == *b".text"
                && let Some(first_rank) = first_rank
            {
                return if rank == 0 { 0 } else { first_rank + 2 };
            }
            rank = rank.max(first_rank.map_or(0, |rank| rank + 2));
            rank
        })
        .collect()
}

/// Returns the sections that remain, in order. A section that `ranks` lacks comes last.
pub fn arrange_sections(
    object: &mut Object,
    ranks: &[usize],
    origins: &Origins,
    manifest: &Manifest,
) -> Vec<SectionId> {
    let mut order: Vec<_> = object.iter_sections().map(|(id, _)| id).collect();
    order.sort_by_key(|id| ranks.get(id.0).copied().unwrap_or(usize::MAX));
    let heads = choose_heads(object, &order, origins, manifest);

    let mut offsets = vec![0; object.sections.len()];
    for &id in order.iter().filter(|&&id| heads[id.0] != id) {
        offsets[id.0] = append_section(object, heads[id.0], id);
    }
    for symbol in &mut object.symbols {
        if let Definition::Section(id) = &mut symbol.definition {
            symbol.value += offsets[id.0];
            *id = heads[id.0];
        }
    }
    for section in &mut object.sections {
        section.link = section.link.map(|link| heads[link.0]);
        for relocation in &mut section.relocations {
            if let Target::Section(id) = &mut relocation.target {
                relocation.addend += offsets[id.0] as i64;
                *id = heads[id.0];
            }
        }
    }
    order.retain(|&id| heads[id.0] == id);
    order
}

/// For each section, the first of those that the assembler would have made one section of.
fn choose_heads(
    object: &Object,
    order: &[SectionId],
    origins: &Origins,
    manifest: &Manifest,
) -> Vec<SectionId> {
    let mut is_movable: Vec<_> = object
        .sections
        .iter()
        .map(|section| can_concatenate(object, section))
        .collect();
    for (_, section) in object
        .iter_sections()
        .filter(|(_, section)| !section.relocation_format.has_addends())
    {
        for relocation in &section.relocations {
            if let Target::Section(id) = relocation.target {
                is_movable[id.0] &= relocation.kind == R_NONE
                    || addends::is_adjustable(&object.header, section, relocation);
            }
        }
    }
    let is_owned = |id: SectionId| origins.sections.get(id.0).is_some_and(Option::is_some);
    let get_key = |id: SectionId| {
        let section = &object[id];
        (
            &*section.name,
            section.kind,
            section.flags,
            section.entry_size,
        )
    };
    let mut candidates = order.to_vec();
    candidates.retain(|&id| {
        is_movable[id.0] && (!is_owned(id) || names::is_folded(&object[id], manifest))
    });
    // Sections that one partition keeps apart under one name have unique ids in the whole module too.
    let mut counts = FxHashMap::<_, usize>::default();
    for &id in candidates.iter().filter(|&&id| !is_owned(id)) {
        *counts
            .entry((get_key(id), object[id].partition))
            .or_default() += 1;
    }
    candidates.retain(|&id| {
        is_owned(id)
            || object[id].link.is_some()
            || counts[&(get_key(id), object[id].partition)] == 1
    });
    // The key of an `SHF_LINK_ORDER` section includes the head of its linked section.
    candidates.sort_by_key(|&id| object[id].link.is_some());

    let mut heads: Vec<_> = (0..object.sections.len()).map(SectionId).collect();
    let mut by_key = FxHashMap::default();
    for id in candidates {
        let file = manifest.output.get_file_index(object[id].partition);
        let link = object[id].link.map(|link| heads[link.0]);
        heads[id.0] = *by_key.entry((get_key(id), link, file)).or_insert(id);
    }
    heads
}

fn can_concatenate(object: &Object, section: &Section) -> bool {
    // Relaxation keeps code aligned only at the start of a section or at an `R_*_ALIGN`.
    let is_relaxed = matches!(object.header.machine, elf::EM_RISCV | elf::EM_LOONGARCH)
        && section.has_flag(elf::SHF_EXECINSTR)
        && section.size() != 0;
    !is_relaxed
        && section.group.is_none()
        && !matches!(section.kind, elf::SHT_GROUP | SHT_LLVM_SYMPART)
        && !section.has_flag(elf::SHF_GNU_RETAIN)
        && !section.has_flag(elf::SHF_COMPRESSED)
        // It has a header that counts its entries, and linkers merge such sections.
        && *section.name != *b".sframe"
}

/// Moves the contents of section `id` to the end of `head`, and returns their offset there.
fn append_section(object: &mut Object, head: SectionId, id: SectionId) -> u64 {
    let is_x86 = matches!(object.header.machine, elf::EM_X86_64 | elf::EM_386);
    let [head, section] = object
        .sections
        .get_disjoint_mut([head.0, id.0])
        .expect("a section is appended to another");
    let offset = head.size().next_multiple_of(section.alignment.max(1));
    if head.kind == elf::SHT_NOBITS {
        head.zero_fill_size = offset + section.zero_fill_size;
    } else {
        let padding = if is_x86 && head.has_flag(elf::SHF_EXECINSTR) {
            X86_NOP
        } else {
            0
        };
        let data = head.data.to_mut();
        data.resize(offset as usize, padding);
        data.extend(&*std::mem::replace(&mut section.data, Cow::Borrowed(&[])));
    }
    if !section.relocations.is_empty() {
        head.relocation_format = section.relocation_format;
    }
    let mut relocations = std::mem::take(&mut section.relocations);
    relocations
        .iter_mut()
        .for_each(|relocation| relocation.offset += offset);
    head.relocations.append(&mut relocations);
    head.alignment = head.alignment.max(section.alignment);
    head.is_address_significant |= section.is_address_significant;
    section.is_removed = true;
    offset
}
