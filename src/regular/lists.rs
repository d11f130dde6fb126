//! The arrays that every module appends to, such as the list of constructors.
//!
//! LLVM copies the whole of such an array for each module that it merges, which takes quadratic
//! time. So now and then the arrays are set aside under another name, and start afresh.

use crate::llvm::{Global, Module};

const NAMES: [&str; 5] = [
    "llvm.global_ctors",
    "llvm.global_dtors",
    "llvm.used",
    "llvm.compiler.used",
    "llvm.global.annotations",
];
const MODULES_PER_BATCH: usize = 256;

/// Called before module `number` is merged.
pub fn set_aside_when_due(merged: &Module, number: usize) {
    if number.is_multiple_of(MODULES_PER_BATCH) {
        for name in NAMES {
            if let Some(list) = find(merged, name) {
                list.set_name(batch_name(name, number).as_bytes());
            }
        }
    }
}

/// Called when all `count` modules are merged.
pub fn finish(merged: &Module, count: usize) {
    for name in NAMES {
        let batches = (0..count).step_by(MODULES_PER_BATCH);
        let mut parts: Vec<_> = batches
            .filter_map(|number| find(merged, &batch_name(name, number)))
            .collect();
        if !parts.is_empty() {
            parts.extend(find(merged, name));
        }
        if let Some(list) = Global::concatenate(&parts) {
            list.set_name(name.as_bytes());
        }
    }
}

fn batch_name(name: &str, number: usize) -> String {
    format!("{name}.before.{number}")
}

fn find<'m>(merged: &'m Module, name: &str) -> Option<Global<'m>> {
    merged
        .find(name.as_bytes())
        .filter(|list| !list.is_declaration())
}
