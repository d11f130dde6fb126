//! Optimisation pipelines.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr;
use std::rc::Rc;

use super::extension::{Builder, Callback, extend};
use super::glue::{collect, create, lend};
use super::{ExtensionPoint, Index, Machine, Module, PassList, PassPlugin, Result, ffi};

#[derive(Clone, Copy)]
pub enum ProfileUse<'a> {
    None,
    Sample(&'a Path),
    GenerateContext(&'a Path),
    UseContext(&'a Path),
}

pub struct PipelineOptions<'a> {
    pub level: u8,
    pub thin: bool,
    pub vectorize: bool,
    pub merge_functions: bool,
    pub unified: bool,
    pub freestanding: bool,
    pub log_passes: bool,
    pub profile: ProfileUse<'a>,
    pub passes: &'a str,
    pub alias_analyses: &'a str,
    pub plugins: &'a [PassPlugin],
    pub unskippable_passes: &'a [&'a str],
    pub extend: &'a dyn Fn(ExtensionPoint, &mut PassList),
}

/// The passes for one module, as a list of top-level entries.
pub struct Pipeline<'a> {
    raw: *mut ffi::IngotPipeline,
    _callbacks: Vec<Rc<Callback>>,
    borrows: PhantomData<(&'a Module, &'a Machine, &'a Index)>,
}

impl<'a> Pipeline<'a> {
    /// A regular pipeline writes to the index, so no other thread may have it.
    pub fn new(
        module: &'a Module,
        machine: &'a Machine,
        index: Option<&'a Index>,
        options: &PipelineOptions,
    ) -> Result<Self> {
        let (profile, profile_file) = match options.profile {
            ProfileUse::None => (ffi::IngotProfile::IngotNoProfile, Path::new("")),
            ProfileUse::Sample(file) => (ffi::IngotProfile::IngotSampleProfile, file),
            ProfileUse::GenerateContext(file) => {
                (ffi::IngotProfile::IngotGenerateContextProfile, file)
            }
            ProfileUse::UseContext(file) => (ffi::IngotProfile::IngotUseContextProfile, file),
        };
        let builder = Builder {
            extend: options.extend,
            context: &module.context,
            callbacks: RefCell::default(),
        };
        let unskippable_passes: Vec<_> = options.unskippable_passes.iter().map(lend).collect();
        let options = ffi::IngotPipelineOptions {
            level: options.level.min(3).into(),
            thin: options.thin,
            vectorize: options.vectorize,
            merge_functions: options.merge_functions,
            unified: options.unified,
            freestanding: options.freestanding,
            log_passes: options.log_passes,
            profile,
            profile_file: lend(profile_file.as_os_str().as_bytes()),
            passes: lend(options.passes),
            alias_analyses: lend(options.alias_analyses),
            index: index.map_or(ptr::null_mut(), |index| index.raw),
            plugins: options.plugins.as_ptr().cast(),
            plugin_count: options.plugins.len(),
            unskippable_passes: unskippable_passes.as_ptr(),
            unskippable_pass_count: unskippable_passes.len(),
            extend: Some(extend),
            state: ptr::from_ref(&builder).cast_mut().cast(),
        };
        // SAFETY: the pipeline borrows the module, the machine and the index.
        let raw = create(|out| unsafe {
            ffi::ingot_pipeline_create(module.raw, machine.raw, &options, out)
        })?;
        Ok(Self {
            raw,
            _callbacks: builder.callbacks.take(),
            borrows: PhantomData,
        })
    }

    pub fn len(&self) -> usize {
        // SAFETY: a live pipeline.
        unsafe { ffi::ingot_pipeline_length(self.raw) }
    }

    /// Each entry as text, with passes under their class names or as `opt` spells them.
    pub fn entries(&self, class_names: bool) -> Vec<String> {
        let print = |entry| {
            // SAFETY: the entry exists, and the sink takes bytes.
            let text = collect(|bytes| unsafe {
                ffi::ingot_pipeline_print(self.raw, entry, class_names, bytes)
            });
            String::from_utf8_lossy(&text).into_owned()
        };
        (0..self.len()).map(print).collect()
    }

    /// Does what LLVM's `-print-pipeline-passes` asks for, if that was given.
    pub fn print_if_requested(&self) {
        // SAFETY: reads an option, and the text outlives the call, whose sink takes bytes.
        unsafe {
            if ffi::ingot_pipeline_is_printed() {
                let text = self.entries(false).join(",");
                let text = collect(|bytes| ffi::ingot_pipeline_format(lend(&text), bytes));
                println!("pipeline-passes: {}", String::from_utf8_lossy(&text));
            }
        }
    }

    pub fn run(&mut self, entries: Range<usize>) {
        assert!(entries.end <= self.len());
        // SAFETY: the entries exist.
        unsafe { ffi::ingot_pipeline_run(self.raw, entries.start, entries.end) }
    }

    /// Function passes use the profile only if a module pass has asked for its summary.
    pub fn load_profile_summary(&mut self) {
        // SAFETY: a live pipeline.
        unsafe { ffi::ingot_pipeline_load_profile_summary(self.raw) }
    }

    pub fn compute_globals_aa(&mut self) {
        // SAFETY: a live pipeline.
        unsafe { ffi::ingot_pipeline_compute_globals_aa(self.raw) }
    }

    /// Must come before the caller edits the module between two runs.
    pub fn forget_analyses(&mut self) {
        // SAFETY: a live pipeline.
        unsafe { ffi::ingot_pipeline_forget_analyses(self.raw) }
    }
}

impl Drop for Pipeline<'_> {
    fn drop(&mut self) {
        // SAFETY: the handle is ours, and what it borrows is still alive.
        unsafe { ffi::ingot_pipeline_free(self.raw) }
    }
}
