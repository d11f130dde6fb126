//! The combined summary index: reading it, and the steps of the thin link.

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::glue::{check, collect, create, lend, lend_guids, sink, view};
use super::{BitcodeFile, Result, ffi};

#[derive(Clone, Copy)]
pub enum IndexFlag {
    PartiallySplit,
    HotColdNew,
    WholeProgramVisibility,
    /// Marks the shard of a module that was left out of the link.
    Skipped,
}

impl IndexFlag {
    fn raw(self) -> ffi::IngotIndexFlag {
        match self {
            Self::PartiallySplit => ffi::IngotIndexFlag::IngotIndexPartiallySplit,
            Self::HotColdNew => ffi::IngotIndexFlag::IngotIndexHotColdNew,
            Self::WholeProgramVisibility => ffi::IngotIndexFlag::IngotIndexWholeProgramVisibility,
            Self::Skipped => ffi::IngotIndexFlag::IngotIndexSkipped,
        }
    }
}

/// For each GUID, the ThinLTO module whose copy the link keeps.
#[derive(Default)]
pub struct Prevailing<'a>(pub FxHashMap<u64, &'a [u8]>);

impl Prevailing<'_> {
    fn raw(&self) -> ffi::IngotPrevailing {
        unsafe extern "C" fn prevails(
            state: *mut c_void,
            guid: u64,
            module: ffi::IngotStr,
        ) -> bool {
            // SAFETY: the state is the map, borrowed for the bridge call that asks.
            unsafe { (*state.cast::<Prevailing>()).0.get(&guid) == Some(&view(module)) }
        }
        ffi::IngotPrevailing {
            state: ptr::from_ref(self).cast_mut().cast(),
            prevails: Some(prevails),
        }
    }
}

/// The index. Steps that change it take `&mut self`; the rest may run on many threads.
pub struct Index {
    pub(super) raw: *mut ffi::IngotIndex,
    /// Summaries point into the string tables of their files.
    files: Vec<Arc<BitcodeFile>>,
    /// For the hash of a name, the other GUIDs that modules store for it.
    pub stored_guids: FxHashMap<u64, Vec<u64>>,
}

// SAFETY: an index belongs to no context or thread.
unsafe impl Send for Index {}
// SAFETY: the bridge functions behind `&self` only read.
unsafe impl Sync for Index {}

/// Calls a bridge function that takes the index and arguments that outlive the call.
macro_rules! on_index {
    ($function:ident, $index:expr $(, $argument:expr)*) => {{
        let raw = $index.raw;
        // SAFETY: the index is live, `&mut` guards each change, and sinks have the header's types.
        unsafe { ffi::$function(raw $(, $argument)*) }
    }};
}

pub(super) use on_index;

/// Building and reading the index.
impl Index {
    pub fn new() -> Self {
        // SAFETY: no preconditions.
        let raw = unsafe { ffi::ingot_index_create() };
        Self {
            raw,
            files: Vec::new(),
            stored_guids: FxHashMap::default(),
        }
    }

    pub fn from_bitcode(bitcode: &[u8]) -> Result<Self> {
        // SAFETY: a combined index copies what it needs from its bitcode.
        let raw = create(|out| unsafe { ffi::ingot_index_read(lend(bitcode), out) })?;
        Ok(Self {
            raw,
            files: Vec::new(),
            stored_guids: FxHashMap::default(),
        })
    }

    pub fn set_flag(&mut self, flag: IndexFlag) {
        on_index!(ingot_index_set_flag, self, flag.raw());
    }

    pub fn has_flag(&self, flag: IndexFlag) -> bool {
        on_index!(ingot_index_has_flag, self, flag.raw())
    }

    /// Regular modules have no name: they all share the nameless module of the index.
    pub fn add_summary(
        &mut self,
        file: &Arc<BitcodeFile>,
        module: usize,
        name: Option<&[u8]>,
        prevailing: &Prevailing,
    ) -> Result<()> {
        self.files.push(file.clone());
        let mut stored_guids = Vec::<ffi::IngotStoredGuid>::new();
        check(on_index!(
            ingot_index_add_summary,
            self,
            file.raw,
            module,
            lend(name.unwrap_or_default()),
            prevailing.raw(),
            sink(&mut stored_guids)
        ))?;
        for stored in stored_guids {
            let guids = self.stored_guids.entry(stored.name_hash).or_default();
            guids.push(stored.guid);
        }
        Ok(())
    }

    pub fn edit_summary(
        &mut self,
        guid: u64,
        module: &[u8],
        make_weak: bool,
        make_dso_local: bool,
    ) {
        on_index!(
            ingot_index_edit_summary,
            self,
            guid,
            lend(module),
            make_weak,
            make_dso_local
        );
    }

    /// Sets the number that ends the names of a module's promoted locals.
    pub fn set_hash(&mut self, module: &[u8], hash: u64) {
        on_index!(ingot_index_set_hash, self, lend(module), hash);
    }

    /// Forbids importing whatever refers to one of the GUIDs.
    pub fn pin_users(&mut self, guids: &[u64]) {
        on_index!(ingot_index_pin_users, self, lend_guids(guids));
    }

    pub fn replace_null_references(&mut self, guid: u64) {
        on_index!(ingot_index_replace_null_references, self, guid);
    }

    /// A GUID that is neither `prevailing` nor `losing` is taken to be local.
    pub fn compute_liveness(
        &mut self,
        roots: &[u64],
        prevailing: &[u64],
        losing: &[u64],
        will_import: bool,
    ) {
        let (roots, prevailing, losing) = (
            lend_guids(roots),
            lend_guids(prevailing),
            lend_guids(losing),
        );
        on_index!(
            ingot_index_compute_liveness,
            self,
            roots,
            prevailing,
            losing,
            will_import
        );
    }

    pub fn is_live(&self, guid: u64) -> bool {
        on_index!(ingot_index_is_live, self, guid)
    }

    /// Whether any function has a type test or a virtual call that one guards.
    pub fn has_type_tests(&self) -> bool {
        on_index!(ingot_index_has_type_tests, self)
    }

    /// Whether any summary has the call stacks of `-fmemory-profile-use`.
    pub fn has_heap_profile(&self) -> bool {
        on_index!(ingot_index_has_heap_profile, self)
    }

    pub(super) fn strings(&self, strings: Vec<ffi::IngotStr>) -> Vec<&[u8]> {
        // SAFETY: they are module paths, which the index owns.
        strings
            .into_iter()
            .map(|text| unsafe { view(text) })
            .collect()
    }

    pub fn modules(&self) -> Vec<&[u8]> {
        self.strings(collect(|names| on_index!(ingot_index_modules, self, names)))
    }

    pub fn to_bitcode(&self) -> Vec<u8> {
        collect(|bytes| on_index!(ingot_index_write, self, bytes))
    }

    pub fn to_dot(&self) -> Vec<u8> {
        collect(|bytes| on_index!(ingot_index_write_dot, self, bytes))
    }

    pub fn print_call_graph(&mut self) {
        on_index!(ingot_index_print_sccs, self);
    }
}

/// The steps of the thin link.
impl Index {
    pub fn collect_definitions(&mut self) {
        on_index!(ingot_thin_collect_definitions, self);
    }

    pub fn update_visibility(&mut self, whole_program: bool, exported: &[u64]) {
        on_index!(
            ingot_thin_update_visibility,
            self,
            whole_program,
            lend_guids(exported)
        );
    }

    pub fn devirtualize(&mut self) {
        on_index!(ingot_thin_devirtualize, self);
    }

    pub fn disambiguate_memprof(&mut self, prevailing: &Prevailing) {
        on_index!(ingot_thin_disambiguate_memprof, self, prevailing.raw());
    }

    pub fn export(&mut self, guids: &[u64]) {
        on_index!(ingot_thin_export, self, lend_guids(guids));
    }

    pub fn compute_imports(&mut self, prevailing: &Prevailing) {
        on_index!(ingot_thin_compute_imports, self, prevailing.raw());
    }

    /// For each pair of modules, removes all that the first imports from the second.
    pub fn remove_imports(&mut self, edges: &[(&[u8], &[u8])]) {
        let lend_edge = |(destination, source): &(&[u8], &[u8])| ffi::IngotImportEdge {
            destination: lend(destination),
            source: lend(source),
        };
        let edges: Vec<_> = edges.iter().map(lend_edge).collect();
        on_index!(ingot_thin_remove_imports, self, edges.as_ptr(), edges.len());
    }

    /// Has one of [`Self::modules`] import all that this shard holds of the others.
    pub fn import_everything(&mut self, module: &[u8]) {
        on_index!(ingot_thin_import_everything, self, lend(module));
    }

    pub fn export_cfi_functions(&mut self) {
        on_index!(ingot_thin_export_cfi_functions, self);
    }

    pub fn promote_virtual_targets(&mut self) {
        on_index!(ingot_thin_promote_virtual_targets, self);
    }

    pub fn internalize_and_promote(&mut self, prevailing: &Prevailing) {
        on_index!(ingot_thin_internalize_and_promote, self, prevailing.raw());
    }

    pub fn resolve_weak(&mut self, prevailing: &Prevailing, elf: bool) {
        on_index!(ingot_thin_resolve_weak, self, prevailing.raw(), elf);
    }

    pub fn propagate_attributes(&mut self, prevailing: &Prevailing) {
        on_index!(ingot_thin_propagate_attributes, self, prevailing.raw());
    }

    pub fn summarize_stack_safety(&mut self) {
        on_index!(ingot_thin_summarize_stack_safety, self);
    }
}

impl Drop for Index {
    fn drop(&mut self) {
        on_index!(ingot_index_free, self);
    }
}
