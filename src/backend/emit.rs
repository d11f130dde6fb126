//! Code generation.

use std::os::unix::ffi::OsStrExt;

use super::{Job, Step, stack_guard};
use crate::cache::may_include_files;
use crate::config::{Embed, Stage};
use crate::llvm::{Index, Module, trace};
use crate::output::dwo_path;
use crate::split::Received;

/// What `.comment` says, so that anyone can check which plugin and which LLVM did a link.
fn get_identity() -> String {
    format!("Ingot {} (LLVM {})", crate::VERSION, crate::llvm_version())
}

/// Turns the job's module into its object.
pub fn emit(job: &Job, index: Option<&Index>, partition: Option<&Received>) -> Step {
    let (code, module) = (&job.config().code, &job.module);
    job.reach(Stage::PreCodegen)?;
    let _span = trace::span("Generate code", "");
    if code.embed == Embed::Optimized {
        module.embed_bitcode(None);
    }
    if let Some(partition) = partition {
        partition.prepare_code_generation(module, job.machine()?);
    }
    stack_guard::separate_from_variable(module);
    let cacheable = job.unit.session.may_cache() && !reads_files(module);
    module.add_string_list(c"llvm.ident", &[get_identity()]);

    let dwo_name = dwo_path(code, job.task.number, job.task.part).unwrap_or_default();
    let emitted = job.machine()?.emit(
        module,
        index,
        code.assembly,
        dwo_name.as_os_str().as_bytes(),
    );
    let (object, dwo) = emitted.map_err(job.failure())?;
    job.check()?;
    let mut piece = job.piece.borrow_mut();
    (piece.code, piece.dwo, piece.cacheable) = (Some(object), dwo, cacheable);
    Ok(())
}

/// Whether the object depends on a file that no cache key covers.
pub fn reads_files(module: &Module) -> bool {
    let in_functions = || {
        module
            .globals()
            .into_iter()
            .flat_map(|global| global.body().asm)
    };
    may_include_files(&module.asm()) || in_functions().any(|call| may_include_files(&call.text()))
}
