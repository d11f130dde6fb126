//! Describing each C++ class once.
//!
//! A class's description leads to those of all the types that its members mention, so each
//! partition would repeat much of the program's. Instead, the definitions go into partitions of
//! their own, and the others only declare them. Debuggers look a declared class up by its name, as
//! they already do for what clang leaves out of each object by default.

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use crate::llvm::{DebugClass, Module, UnitShare};
use crate::stable_hash::stable_hash;

/// About how many classes a partition takes.
const CLASSES_PER_PARTITION: usize = 2048;

/// The one share of each partition that holds only classes.
pub fn gather(module: &Module) -> Vec<UnitShare<'_>> {
    let Some(unit) = module.cxx_unit() else {
        return Vec::new();
    };
    let mut classes = module.debug_classes();
    let mut namesakes = FxHashMap::<_, usize>::default();
    classes
        .iter()
        .for_each(|class| *namesakes.entry((class.scope, class.name)).or_default() += 1);
    classes.retain(|class| can_be_looked_up(class) && namesakes[&(class.scope, class.name)] == 1);
    classes.sort_by_key(|class| class.identifier);

    // By file, so that an edit which moves one file's lines changes one partition.
    let count = classes
        .len()
        .div_ceil(CLASSES_PER_PARTITION)
        .next_power_of_two();
    let mut partitions = vec![Vec::new(); count];
    for class in classes {
        partitions[stable_hash(class.file) as usize % count].push(class.node);
    }
    partitions.retain(|classes| !classes.is_empty());
    partitions
        .into_iter()
        .map(|classes| UnitShare {
            unit,
            classes,
            variables: Vec::new(),
            with_lists: false,
        })
        .collect()
}

/// Other languages have identifiers too, and a name such as `(lambda at a.cc:1:2)` is no C++.
fn can_be_looked_up(class: &DebugClass) -> bool {
    let is_made_up = ["(lambda", "(unnamed", "(anonymous"]
        .iter()
        .any(|text| class.name.contains_str(text));
    class.identifier.starts_with(b"_ZTS") && class.has_qualified_name && !is_made_up
}
