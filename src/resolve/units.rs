//! Which modules are compiled together.
//!
//! A *unit* becomes one object. Unit 0 is the merged module of regular LTO, then each ThinLTO
//! module has one, and then the regular modules of each further group of inputs.

use rustc_hash::FxHashMap;

use super::Member;
use crate::config::CodeOptions;
use crate::{Diagnostic, Observer};

/// The starts of the symbols that show CFI or whole-program devirtualisation.
const WHOLE_PROGRAM_SYMBOLS: [&str; 4] = [
    "llvm.type.test",
    "llvm.public.type.test",
    "llvm.type.checked.load",
    "__cfi_check",
];

/// Sets [`Member::unit`].
pub fn assign(members: &mut [Member], observer: &mut dyn Observer) {
    let mut regular_groups = members
        .iter()
        .filter(|member| !member.thin)
        .map(|member| member.file.group);
    let first_group = regular_groups.next().unwrap_or_default();
    // Those passes must see all vtables and address-taken functions in one module.
    let is_indivisible =
        regular_groups.any(|group| group != first_group) && members.iter().any(needs_whole_program);
    let is_misplaced =
        |member: &&Member| !member.input().is_thin() && member.file.group != first_group;
    if is_indivisible && let Some(member) = members.iter().find(is_misplaced) {
        observer.diagnostic(&Diagnostic::warning(format!(
            "{}: CFI and -fwhole-program-vtables need full LTO in one object, so the linker script's \
             file patterns cannot tell this file from others; compile it with -flto=thin",
            member.input().name().display()
        )));
    }

    let mut unit_count = 1;
    for member in members.iter_mut().filter(|member| member.thin) {
        member.unit = unit_count;
        unit_count += 1;
    }
    let mut units = FxHashMap::from_iter([(first_group, 0)]);
    for member in members
        .iter_mut()
        .filter(|member| !member.thin && !is_indivisible)
    {
        let next_unit = unit_count + units.len() - 1;
        member.unit = *units.entry(member.file.group).or_insert(next_unit);
    }
}

fn needs_whole_program(member: &Member) -> bool {
    let symbols = member.input().file.symbols(member.position);
    symbols.iter().any(|symbol| {
        WHOLE_PROGRAM_SYMBOLS
            .iter()
            .any(|prefix| symbol.name().starts_with(prefix.as_bytes()))
    })
}

/// The number of the task that starts `unit`. `lto-partitions=N` reserves N numbers for unit 0.
pub fn get_task_number(unit: usize, code: &CodeOptions) -> usize {
    match unit {
        0 => 0,
        _ => code.partitions.map_or(1, usize::from) + unit - 1,
    }
}

/// By the number of the task that starts a unit, the indexes of the unit's inputs.
pub fn list_inputs(members: &[Member], code: &CodeOptions) -> FxHashMap<usize, Vec<usize>> {
    let mut inputs = FxHashMap::<_, Vec<_>>::default();
    for member in members {
        inputs
            .entry(get_task_number(member.unit, code))
            .or_default()
            .push(member.file.index);
    }
    inputs
}
