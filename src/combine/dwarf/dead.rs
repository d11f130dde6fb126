//! Finding the DIEs of functions whose code was removed.

use gimli::constants::*;

use super::Result;
use super::callees::get_callee_stub_name;
use super::expression::{Expression, Storage};
use super::lists::find_function_start;
use super::partition::{DieIndex, Partition};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Liveness {
    Live,
    /// Needed without its code, such as a removed function that has a local type or a live static variable.
    Stripped,
    Removed,
}

/// Returns an entry for each DIE, or none if all are live.
pub fn compute_liveness(partition: &Partition) -> Result<Vec<Liveness>> {
    let mut liveness = Vec::new();
    for (index, die) in (0..).zip(&partition.dies) {
        if partition.is_function_with_code(index)
            && find_function_start(partition, index)?.is_none()
        {
            liveness.resize(partition.dies.len(), Liveness::Live);
            liveness[index as usize..die.end as usize].fill(Liveness::Removed);
        }
    }

    // A stub is needed only for a live call site.
    for (index, state) in (0..).zip(&mut liveness) {
        if get_callee_stub_name(partition, index)?.is_some() {
            *state = Liveness::Removed;
        }
    }

    let mut pending = Vec::new();
    for (index, &state) in (0..).zip(&liveness) {
        if state == Liveness::Live {
            add_referenced_dies(partition, index, &mut pending)?;
        } else if let Some(location) = partition.find_attribute(index, DW_AT_location)
            && location.form == DW_FORM_exprloc
            && partition.get_die(index).tag == DW_TAG_variable
            && Expression::from_attribute(partition, index, &location).get_storage()?
                == Storage::Static
        {
            pending.push(index);
        }
    }
    while let Some(index) = pending.pop() {
        if liveness[index as usize] == Liveness::Removed {
            liveness[index as usize] = Liveness::Stripped;
            add_referenced_dies(partition, index, &mut pending)?;
            let die = partition.get_die(index);
            pending.push(die.parent);
            let is_scope = matches!(die.tag, DW_TAG_subprogram | DW_TAG_lexical_block);
            if !is_scope || partition.has_attribute(index, &[DW_AT_declaration]) {
                pending.extend(partition.iter_children(index));
            }
        }
    }
    Ok(liveness)
}

fn add_referenced_dies(
    partition: &Partition,
    die: DieIndex,
    referenced: &mut Vec<DieIndex>,
) -> Result<()> {
    for attribute in partition.iter_attributes(die) {
        if attribute.is_reference() {
            referenced.push(partition.get_referenced_die(die, &attribute)?);
        }
    }
    Ok(())
}
