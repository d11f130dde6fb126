//! Merging the DWARF of a module's partitions into what one code generator would have emitted.
//!
//! Each partition has a compile unit, here called a *fragment*, for every source file that it holds
//! anything of. But a debugger looks up statics, macros and `using` declarations in the unit of the
//! current function, so the fragments of a source file must become one unit again:
//!
//! 1. `partition` indexes the DIEs of each partition, in parallel.
//! 2. `identity` gives the copies of a type, declaration or inlined function equal keys, in parallel.
//! 3. `tree` builds one tree for each unit, with a node for each distinct DIE. `dead` tells it which
//!    DIEs describe removed functions. `callees` and `statics` connect DIEs across partitions.
//! 4. `output` writes the trees, and with them the lists, macros and line tables that they refer to.
//!    Groups of units are written in parallel.
//!
//! Addresses and lengths of code are never computed, only copied with their relocations. The result
//! depends on the partitions' objects alone.

// gimli's constants have the names of the DWARF standard.
#![allow(non_upper_case_globals)]

mod attribute;
mod buffer;
mod callees;
mod dead;
mod expression;
mod files;
mod graph;
mod identity;
mod lines;
mod lists;
mod lookup;
mod macros;
mod output;
mod partition;
mod section;
mod statics;
mod tables;
mod tree;
mod unit;

use std::collections::BTreeMap;
use std::io;
use std::panic::resume_unwind;

use gimli::RunTimeEndian;
use object::{Endian, elf};
use rayon::prelude::*;
use rayon::{ThreadBuilder, ThreadPoolBuilder};

use self::buffer::OutputFormat;
use self::output::Buffers;
use self::partition::Partition;
use self::section::{InputSections, KINDS, Kind, Layout};
use super::model::{Object, Section, SectionId};
use crate::llvm::trace;
use crate::schedule::STACK_BYTES;

/// Starts the suffix of `DW_AT_producer` that tells apart units with the same name. The merge removes it.
pub const UNIT_SUFFIX_SEPARATOR: &[u8] = b"; Ingot unit ";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("found {0}")]
    Unsupported(&'static str),
    #[error("{0}")]
    Malformed(#[from] gimli::Error),
    #[error("cannot start a thread: {0}")]
    Thread(#[from] io::Error),
}

type Result<T> = std::result::Result<T, Error>;

/// The ids of one partition's sections, indexed by [`Kind`].
type SectionIds = [Option<SectionId>; KINDS.len()];

/// Replaces the partitions' debug sections by merged ones. On an error `object` is unchanged.
pub fn merge_units(object: &mut Object) -> Result<()> {
    let _span = trace::span("Merge debug info", "");
    let ids = find_sections(object)?;
    let Some(info) = ids.first().and_then(|ids| ids[Kind::Info as usize]) else {
        return Ok(());
    };
    let groups = run_in_thread_pool(ids.len(), || merge_sections(object, &ids, &object[info]))?;

    let template = Section {
        data: Default::default(),
        relocations: Vec::new(),
        ..object[info].clone()
    };
    for &id in ids.iter().flatten().flatten() {
        object[id].is_removed = true;
    }
    let buffers = groups
        .into_iter()
        .flat_map(|group| KINDS.into_iter().zip(group.0));
    for ((kind, name), buffer) in buffers {
        let mut section = Section {
            name: name.as_bytes().into(),
            is_removed: buffer.data.is_empty(),
            data: buffer.data.into(),
            relocations: buffer.relocations,
            ..template.clone()
        };
        if matches!(kind, Kind::Str | Kind::LineStr) {
            section.flags = elf::SectionFlags(elf::SHF_MERGE.0 | elf::SHF_STRINGS.0);
            section.entry_size = 1;
        }
        object.sections.push(section);
    }
    Ok(())
}

/// Runs `work` on a pool of its own, with at most as many threads as the current pool.
///
/// A worker of the scheduler's pool that waited for a parallel iterator could steal another task of
/// the link, and would then hold up this one. Joining a plain thread does not steal.
fn run_in_thread_pool<T: Send>(
    max_threads: usize,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    let available = rayon::current_thread_index().map_or(1, |_| rayon::current_num_threads());
    let run = || {
        ThreadPoolBuilder::new()
            .num_threads(available.min(max_threads))
            .stack_size(STACK_BYTES)
            .build_scoped(ThreadBuilder::run, |pool| pool.install(work))
    };
    std::thread::scope(|scope| {
        let outcome = std::thread::Builder::new().spawn_scoped(scope, run)?.join();
        outcome
            .unwrap_or_else(|panic| resume_unwind(panic))
            .map_err(io::Error::other)?
    })
}

/// Returns the sections of each partition that has a compile unit.
fn find_sections(object: &Object) -> Result<Vec<SectionIds>> {
    let mut partitions = BTreeMap::<usize, SectionIds>::new();
    for (id, section) in object.iter_sections() {
        if let Some(kind) = Kind::from_name(&section.name) {
            let ids = partitions.entry(section.partition).or_default();
            if ids[kind as usize].replace(id).is_some() || section.group.is_some() {
                return Err(Error::Unsupported("type units"));
            }
        } else if matches!(
            &*section.name,
            b".debug_names" | b".debug_types" | b".apple_names"
        ) {
            return Err(Error::Unsupported("a name index or type units"));
        }
    }
    // The sections of a partition without units, which asm may have filled, stay as they are.
    let has_units =
        |ids: &SectionIds| ids[Kind::Info as usize].is_some_and(|id| object[id].size() > 0);
    Ok(partitions.into_values().filter(has_units).collect())
}

/// `info` is the `.debug_info` of one of the partitions.
fn merge_sections(object: &Object, ids: &[SectionIds], info: &Section) -> Result<Vec<Buffers>> {
    let layout = Layout {
        endian: match object.header.endian.is_big_endian() {
            true => RunTimeEndian::Big,
            false => RunTimeEndian::Little,
        },
        offset_size: if info.data.starts_with(&[0xff; 4]) {
            8
        } else {
            4
        },
    };
    let sections: Vec<_> = (ids.par_iter())
        .map(|ids| InputSections::new(object, ids, layout))
        .collect::<Result<_>>()?;
    let partitions: Vec<_> = (sections.par_iter())
        .map(|sections| Partition::parse(sections, layout))
        .collect::<Result<_>>()?;
    let encoding = partitions[0].encoding;
    if (partitions.iter()).any(|partition| partition.encoding != encoding) {
        return Err(Error::Unsupported("units of different kinds"));
    }
    // The first unit header holds an offset into `.debug_abbrev`.
    let abbreviations = ids[0][Kind::Abbrev as usize];
    let offset_relocation = (info.relocations.iter())
        .find(|relocation| object.get_section_of(relocation.target) == abbreviations)
        .ok_or(Error::Unsupported("a unit header without a relocation"))?;
    let format = OutputFormat {
        encoding,
        endian: layout.endian,
        offset_relocation: offset_relocation.kind,
        first_section: SectionId(object.sections.len()),
    };

    let identities = identity::identify_dies(&partitions)?;
    let mut tree = tree::Tree::build(object, &partitions, &identities)?;
    drop(identities);
    statics::complete_static_variables(&mut tree)?;
    output::write_sections(&tree, format)
}
