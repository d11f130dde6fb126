//! Moving globals from one module into another.

use std::marker::PhantomData;

use super::global::lend_globals;
use super::glue::check;
use super::{Global, Module, Result, ffi};

/// Merges modules into one destination, and remembers their types between moves.
pub struct Mover<'m> {
    raw: *mut ffi::IngotMover,
    destination: PhantomData<&'m Module>,
}

impl<'m> Mover<'m> {
    pub fn new(destination: &'m Module) -> Self {
        // SAFETY: the mover borrows the destination.
        let raw = unsafe { ffi::ingot_mover_create(destination.raw) };
        Self {
            raw,
            destination: PhantomData,
        }
    }

    /// Moves the globals that `select` returns, with the locals that they need, and frees the rest.
    pub fn take(
        &mut self,
        source: Module,
        select: impl FnOnce(&Module) -> Result<Vec<Global<'_>>>,
    ) -> Result<()> {
        // The selection is only addresses from here on, and ends with the source.
        let selection: Vec<_> = select(&source)?
            .iter()
            .filter_map(|global| Global::wrap(global.raw))
            .collect();
        let (source, _bitcode) = source.release();
        // SAFETY: the selection belongs to the source, which the call consumes.
        check(unsafe { ffi::ingot_mover_move(self.raw, source, lend_globals(&selection)) })
    }
}

impl Drop for Mover<'_> {
    fn drop(&mut self) {
        // SAFETY: the handle is ours.
        unsafe { ffi::ingot_mover_free(self.raw) }
    }
}
