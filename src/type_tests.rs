//! The intrinsics that ask about a pointer's type, for CFI and for devirtualisation.

use crate::llvm::{Global, Module};

pub const TEST: &[u8] = b"llvm.type.test";
const CHECKED_LOADS: [&[u8]; 2] = [
    b"llvm.type.checked.load",
    b"llvm.type.checked.load.relative",
];

pub fn find_used<'m>(module: &'m Module, intrinsic: &[u8]) -> Option<Global<'m>> {
    module.find(intrinsic).filter(|found| !found.is_unused())
}

/// Whether the module asks about types at all.
pub fn any(module: &Module) -> bool {
    find_used(module, TEST).is_some() || has_checked_loads(module)
}

/// Whether it has checks, and not only hints for devirtualisation.
pub fn any_checks(module: &Module) -> bool {
    find_used(module, TEST).is_some_and(|test| !test.only_feeds_assumptions())
        || has_checked_loads(module)
}

fn has_checked_loads(module: &Module) -> bool {
    CHECKED_LOADS
        .iter()
        .any(|load| find_used(module, load).is_some())
}
