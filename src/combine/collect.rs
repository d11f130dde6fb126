//! Removes the shared locals that no partition refers to any more, as `GlobalDCE` would have.

use object::{Endian, elf};
use petgraph::Graph;
use petgraph::graph::NodeIndex;
use petgraph::visit::Dfs;

use super::manifest::Origins;
use super::model::{Object, SHT_LLVM_CALL_GRAPH_PROFILE, SectionId, SymbolId, Target};
use super::{eh_frame, tables};

/// Also removes what only the dead locals referred to.
pub fn remove_dead_locals(object: &mut Object, origins: &Origins, retained: &[SymbolId]) {
    let is_live = find_live_sections(object, origins, retained);
    for (section, is_live) in object.sections.iter_mut().zip(is_live) {
        section.is_removed |= !is_live;
    }
    for id in (0..object.sections.len()).map(SectionId) {
        object[id].is_removed |= object[id].link.is_some_and(|link| object[link].is_removed);
    }
    clear_dead_constants(object, origins, retained);
}

/// Removes the references of unloaded sections to what was removed, and unused undefined symbols.
pub fn remove_dead_references(object: &mut Object, retained: &[SymbolId]) {
    for id in (0..object.sections.len()).map(SectionId) {
        if object[id].kind == SHT_LLVM_CALL_GRAPH_PROFILE {
            tables::remove_dead_call_edges(object, id);
        } else if !object[id].has_flag(elf::SHF_ALLOC) {
            write_tombstones(object, id);
        }
    }
    let mut is_needed = object.find_referenced_symbols();
    retained.iter().for_each(|id| is_needed[id.0] = true);
    for (symbol, is_needed) in object.symbols.iter_mut().zip(is_needed) {
        symbol.is_removed |= symbol.is_undefined() && !is_needed;
    }
}

/// The sections, with an edge to each section that one keeps alive.
type References = Graph<(), ()>;

fn find_references(object: &Object) -> References {
    let mut graph = References::with_capacity(object.sections.len(), object.sections.len() * 4);
    object.sections.iter().for_each(|_| _ = graph.add_node(()));
    // A function's calls repeat their targets, and this skips most of the repeats.
    let mut last_users = vec![None; object.sections.len()];
    let mut add_edge = |user: SectionId, used: Option<SectionId>| {
        if let Some(used) = used
            && last_users[used.0].replace(user) != Some(user)
        {
            graph.add_edge(NodeIndex::new(user.0), NodeIndex::new(used.0), ());
        }
    };
    for (id, section) in object.iter_sections() {
        for companion in section.link.into_iter().chain(section.group) {
            add_edge(id, Some(companion));
            add_edge(companion, Some(id));
        }
        if eh_frame::is_eh_frame(section)
            && let Some(records) = eh_frame::parse_records(object, section)
        {
            for record in records {
                for relocation in record.relocations {
                    add_edge(
                        record.function.unwrap_or(id),
                        object.get_section_of(relocation.target),
                    );
                }
            }
        } else if section.has_flag(elf::SHF_ALLOC) {
            for relocation in &section.relocations {
                add_edge(id, object.get_section_of(relocation.target));
            }
        }
    }
    graph
}

fn find_reachable(graph: &References, roots: impl Iterator<Item = SectionId>) -> Vec<bool> {
    let mut search = Dfs::empty(graph);
    search
        .stack
        .extend(roots.map(|root| NodeIndex::new(root.0)));
    let mut is_reached = vec![false; graph.node_count()];
    while let Some(node) = search.next(graph) {
        is_reached[node.index()] = true;
    }
    is_reached
}

fn find_live_sections(object: &Object, origins: &Origins, retained: &[SymbolId]) -> Vec<bool> {
    let graph = find_references(object);
    let symbols = || {
        object
            .iter_symbols()
            .map(|(id, symbol)| (symbol, origins.symbols[id.0]))
    };
    // A partition has already removed whatever else was dead.
    let shared = symbols().filter(|(_, entry)| entry.is_some_and(|entry| entry.is_shared_local));
    let may_be_dead = find_reachable(&graph, shared.filter_map(|(symbol, _)| symbol.section()));

    let pinned_sections = object.iter_sections().filter(|&(id, section)| {
        let is_attachment = section.kind == elf::SHT_GROUP
            || section.link.is_some()
            || (section.group.is_some() && !section.has_flag(elf::SHF_ALLOC));
        let is_constant_pool = section.has_flag(elf::SHF_MERGE)
            && !section.has_flag(elf::SHF_GNU_RETAIN)
            && (section.name.starts_with(b".rodata.str")
                || section.name.starts_with(b".rodata.cst"));
        let is_discardable = origins.sections[id.0]
            .map_or(is_attachment || is_constant_pool, |owner| {
                owner.entry.is_discardable
            });
        !(may_be_dead[id.0] && is_discardable)
    });
    let pinned_symbols = symbols()
        .filter(|(symbol, entry)| entry.map_or(!symbol.is_local(), |entry| !entry.is_discardable))
        .map(|(symbol, _)| symbol)
        .chain(retained.iter().map(|&id| &object[id]));
    let roots = pinned_sections.map(|(id, _)| id);
    find_reachable(
        &graph,
        roots.chain(pinned_symbols.filter_map(|symbol| symbol.section())),
    )
}

/// A mergeable section holds many constants. A dead one becomes zeros, which the linker merges.
fn clear_dead_constants(object: &mut Object, origins: &Origins, retained: &[SymbolId]) {
    let mut is_needed = vec![false; object.symbols.len()];
    let loaded = object
        .iter_sections()
        .filter(|(_, section)| section.has_flag(elf::SHF_ALLOC));
    let retained = retained.iter().map(|&id| Target::Symbol(id));
    for target in loaded
        .flat_map(|(_, section)| section.iter_targets())
        .chain(retained)
    {
        if let Target::Symbol(id) = target {
            is_needed[id.0] = true;
        }
    }
    for ((symbol, entry), is_needed) in object
        .symbols
        .iter_mut()
        .zip(&origins.symbols)
        .zip(is_needed)
    {
        if !is_needed
            && entry.is_some_and(|entry| entry.is_shared_local && entry.is_discardable)
            && let Some(section) = symbol.section().map(|id| &mut object.sections[id.0])
            && section.has_flag(elf::SHF_MERGE)
            && let Some(bytes) = (section.data.to_mut())
                .get_mut(symbol.value as usize..(symbol.value + symbol.size) as usize)
        {
            bytes.fill(0);
            symbol.is_removed = true;
        }
    }
}

/// Resolves the relocations of debug section `id` against removed code, as linkers do.
fn write_tombstones(object: &mut Object, id: SectionId) {
    let mut relocations = std::mem::take(&mut object[id].relocations);
    let dead: Vec<_> = relocations
        .extract_if(.., |relocation| object.is_removed(relocation.target))
        .collect();
    let (header, section) = (object.header, &mut object[id]);
    section.relocations = relocations;
    // In these, a pair of zeros would end the list.
    let is_list = matches!(&*section.name, b".debug_ranges" | b".debug_loc");
    let value = match (is_list, header.is_64) {
        (true, true) => header.endian.write_u64(1).to_vec(),
        (true, false) => header.endian.write_u32(1).to_vec(),
        (false, _) if section.relocation_format.has_addends() => return,
        (false, _) => vec![0; 4],
    };
    for relocation in dead {
        let start = relocation.offset as usize;
        if let Some(bytes) = section.data.to_mut().get_mut(start..start + value.len()) {
            bytes.copy_from_slice(&value);
        }
    }
}
