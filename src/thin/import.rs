//! One ThinLTO module, from its bitcode to the backend.

use std::cell::RefCell;
use std::os::unix::ffi::OsStrExt;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::macro_users::MacroUsers;
use crate::backend::{self, Guidance, Job, Settled, Step};
use crate::cache::Key;
use crate::config::Stage;
use crate::input::triple;
use crate::llvm::{Context, Global, Index, IndexFlag, Module, trace};
use crate::os::crash;
use crate::resolve::Commons;
use crate::statics::AtRisk;
use crate::{Error, Result};

/// What the link knows about a module that the index cannot say.
pub struct Adjustments<'a> {
    pub commons: Commons,
    pub type_constants: &'a FxHashMap<Vec<u8>, u64>,
    /// All that the module's code depends on but for the code that it imports. With this, the cache
    /// is asked again after importing.
    pub key: Option<Key>,
}

/// Opens a module to import from, by its identifier.
pub type Opener<'a> = dyn Fn(&[u8], &Rc<Context>) -> Result<Module> + 'a;

/// Applies the thin link's decisions to the job's module, then optimises and compiles it.
pub fn compile(job: &Job, index: &Index, adjustments: &Adjustments, open: &Opener) -> Step {
    let code = &job.config().code;
    job.machine()?;
    index.set_profile_ratio(&job.module);
    adjustments.commons.enlarge(&job.module);
    let mut settled = Settled::default();
    if !code.codegen_only {
        job.reach(Stage::PreOpt)?;
        if !code.assume_merged {
            settled = import(job, index, open)?;
            adjustments
                .key
                .into_iter()
                .try_for_each(|key| job.recall(key))?;
        }
    }
    let guidance = Guidance {
        index: Some(index),
        settled,
        type_constants: Some(adjustments.type_constants),
        ..Guidance::default()
    };
    backend::optimize(job, guidance)?.finish(Some(index))
}

fn import(job: &Job, index: &Index, open: &Opener) -> Step<Settled> {
    let _span = trace::span("Import", "");
    let module = &job.module;
    // In a shared library, what another module defines may be interposed.
    let clear_dso_local =
        triple::is_elf(&module.triple()) && !job.machine()?.is_static() && !module.is_pie();

    index.rename(module, clear_dso_local);
    remove_dead(module, index);
    let mut settled = Settled::default();
    let (config, phase) = (job.config(), job.task.phase);
    settled
        .record(config, phase, module, Global::is_emitted)
        .map_err(job.failure())?;
    index.finalize(module);
    job.reach(Stage::Promote)?;
    let statics = RefCell::new(AtRisk::new(module));
    let macro_users = RefCell::new(MacroUsers::new(module));
    index.internalize(module);
    job.reach(Stage::Internalize)?;

    // LLVM reads a source lazily until it asks for the next, so a failure meanwhile is that source's.
    let current_source = RefCell::new(None);
    let load = |name: &[u8]| {
        drop(current_source.take());
        let label = [name, b" for import into ", job.task.module.as_bytes()].concat();
        current_source.replace(Some(crash::working_on(&label)));
        let source = open(name, module.context()).map_err(|error| error.to_string())?;
        if triple::same_but_for_vendor(&source.triple(), &module.triple()) {
            source.set_triple(&module.triple())?;
        }
        statics.borrow_mut().make_way_for(&source);
        macro_users.borrow_mut().add_source(&source);
        Ok(source)
    };
    index
        .import(module, clear_dso_local, &load)
        .map_err(|cause| crash::with_module_name(|source| Error::task(source)(cause)))?;
    drop(current_source);
    macro_users.into_inner().drop_imported_copies(module);
    // Imported functions are there only to be inlined.
    settled
        .record(config, phase, module, |function| !function.is_emitted())
        .map_err(job.failure())?;
    module.update_public_type_tests(index.has_flag(IndexFlag::WholeProgramVisibility));
    job.reach(Stage::Import)?;
    Ok(settled)
}

/// Other modules drop what the dead code refers to, so it has to go even at O0.
fn remove_dead(module: &Module, index: &Index) {
    let mut dead = module.globals();
    dead.retain(|&global| index.is_dead(global));
    // They refer to each other, so all lose their bodies before any is erased.
    dead.iter().for_each(|global| global.make_declaration());
    // One that is still used has a native definition.
    dead.into_iter()
        .filter(|global| global.is_unused())
        .for_each(|global| global.erase());
}
