//! Combines the ELF objects of a module's partitions into the object that the whole module gives.
//!
//! An assembler has one namespace for a module, so a reference finds a local definition as well as
//! a global one. `resolve` does the same across partitions, after which no shared local needs to be
//! visible to the linker. `collect` removes the locals whose last reference another partition
//! optimised away. `dwarf`, `names` and `tables` undo the remaining traces of the split, and `layout` puts
//! the sections in the module's order.
//!
//! The result depends only on the objects and on the [`Manifest`], which holds what must stay out
//! of partitions because an edit elsewhere changes it.

mod addends;
mod arm_attributes;
mod collect;
mod dwarf;
mod eh_frame;
mod export;
mod layout;
mod manifest;
mod model;
mod names;
mod read;
mod resolve;
mod tables;
#[cfg(test)]
mod tests;
mod write;

pub use dwarf::UNIT_SUFFIX_SEPARATOR;
pub use manifest::{Entry, Manifest, Output, format_token};

use crate::Diagnostic;

type Result<T = ()> = std::result::Result<T, String>;

/// Returns one object, or for [`Output::Separate`] one for each of `partitions`.
pub fn combine(
    partitions: &[&[u8]],
    manifest: &Manifest,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Vec<Vec<u8>>> {
    let mut object = read::read_objects(partitions)?;
    let origins = manifest.find_origins(&object);
    let ranks = layout::rank_sections(&object, &origins, manifest);
    let retained = resolve::resolve_symbols(&mut object, manifest)?;
    names::localize_symbols(&mut object, &origins);
    tables::replace_local_aliases(&mut object, &origins);
    collect::remove_dead_locals(&mut object, &origins, &retained);
    eh_frame::merge_eh_frames(&mut object, &manifest.output)?;
    if manifest.merges_debug_info
        && let Err(error) = dwarf::merge_units(&mut object)
    {
        diagnostics.push(Diagnostic::warning(format!(
            "cannot merge the debug info of partitions: {error}. A debugger may not find a file's \
             static variables; link with -plugin-opt=no-split to avoid that"
        )));
    }
    collect::remove_dead_references(&mut object, &retained);
    tables::add_call_edges(&mut object, manifest);
    names::restore_names(&mut object, &origins, manifest);

    if let Output::Separate { suffix } = &manifest.output {
        export::export_shared_symbols(&mut object, suffix);
        names::omit_private_symbols(&mut object, &origins);
        let sections = layout::arrange_sections(&mut object, &ranks, &origins, manifest);
        return export::write_partitions(&object, &sections, partitions.len());
    }
    names::omit_private_symbols(&mut object, &origins);
    tables::merge_tables(&mut object, manifest);
    let sections = layout::arrange_sections(&mut object, &ranks, &origins, manifest);
    let symbols: Vec<_> = object.iter_symbols().map(|(id, _)| id).collect();
    Ok(vec![write::write_object(
        &object, &sections, &symbols, None,
    )?])
}
