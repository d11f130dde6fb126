//! Optimising a module, and deciding at which point it is split.
//!
//! A large module is split between the head of the pipeline and its tail, so that the tail and code
//! generation run in parallel. If the tail needs the whole module, the split comes after it.

use std::os::unix::ffi::OsStrExt;

use rustc_hash::FxHashMap;

use super::passes::Passes;
use super::{Job, Settled, Step, emit, partition};
use crate::Result;
use crate::config::{Embed, Phase, Stage};
use crate::llvm::{Index, Module, trace};
use crate::split::{self, Moment, Plan};

/// What the stages before have to tell the optimiser.
#[derive(Default)]
pub struct Guidance<'a> {
    pub index: Option<&'a Index>,
    /// The thin link is waiting for what the pipeline leaves in the index.
    pub fills_index: bool,
    pub settled: Settled,
    /// Values for the absolute symbols that the pipeline will refer to.
    pub type_constants: Option<&'a FxHashMap<Vec<u8>, u64>>,
}

/// A module that has nothing left to do as a whole.
pub struct Optimized<'j> {
    job: &'j Job,
    split: Option<(Plan<'j>, Moment)>,
}

impl Optimized<'_> {
    /// Compiles the module, or queues its partitions.
    pub fn finish(self, index: Option<&Index>) -> Step {
        match self.split {
            Some((plan, moment)) => Ok(partition::spawn(self.job, plan, moment)?),
            None => emit::emit(self.job, index, None),
        }
    }
}

/// Optimises the job's module, up to the point where it is split.
pub fn optimize<'j>(job: &'j Job, guidance: Guidance) -> Step<Optimized<'j>> {
    let (code, module) = (&job.config().code, &job.module);
    job.machine()?;
    let mut request =
        split::Request::new(job.config(), job.task.phase, module).map_err(job.failure())?;
    if !code.codegen_only {
        if code.embed == Embed::BeforeOptimization {
            module.embed_bitcode(Some(&recompile_command(job)));
        }
        if !module.is_empty()
            && let Some(plan) = run_passes(job, guidance, &mut request)?
        {
            return Ok(Optimized {
                job,
                split: Some((plan, Moment::BeforeTail)),
            });
        }
        job.reach(Stage::Opt)?;
    }
    let split = request
        .and_then(|request| plan(job, request))
        .map(|plan| (plan, Moment::BeforeCodegen));
    Ok(Optimized { job, split })
}

fn plan(job: &Job, request: split::Request) -> Option<Plan<'_>> {
    Plan::new(
        &job.module,
        &job.config().code,
        request,
        &job.unit.limits.wrapped,
    )
}

/// Returns a plan if it has left the tail to partitions. It takes a request that came to nothing.
fn run_passes<'j>(
    job: &'j Job,
    guidance: Guidance,
    request: &mut Option<split::Request>,
) -> Result<Option<Plan<'j>>> {
    let module = &job.module;
    job.verify()?;
    let _span = trace::span("Optimise", "");
    let mut passes = Passes::new(job, guidance.index, guidance.settled)?;
    let may_split = request.is_some()
        && !guidance.fills_index
        && split::has_stock_tail(job.config())
        && partition::choose_sharing(job)?.removes_dead_locals();
    passes.run_head(may_split);
    job.check()?;
    if let Some(constants) = guidance
        .type_constants
        .filter(|constants| !constants.is_empty())
    {
        passes.edit_module(|| inline_constants(module, constants));
    }
    if let Some(asked) = *request
        && may_split
        && passes.has_tail()
        && split::tail_is_local(job.task.phase, module)
    {
        match plan(job, asked) {
            Some(plan)
                if split::has_diagnosed_code(&plan) || split::hides_callee_effects(&plan) => {}
            Some(plan) => return Ok(Some(plan)),
            None => *request = None,
        }
    }
    passes.run_function_passes();
    passes.run_cleanup();
    job.verify().map(|()| None)
}

/// Runs the tail of the pipeline on a partition.
pub(super) fn run_tail(job: &Job, received: &split::Received) -> Step {
    let _span = trace::span("Optimise", "");
    let mut passes = Passes::new(job, None, Settled::default())?;
    if !passes.has_tail() {
        return Err(job.failure()(
            "this partition was cut for another pipeline; pass the link's options".into(),
        )
        .into());
    }
    let mut edits = passes.edit_module(|| split::TailEdits::apply(&job.module, received));
    passes.restore_head_analyses();
    passes.run_function_passes();
    passes.edit_module(|| edits.undo_before_cleanup());
    passes.run_partition_cleanup(|is_local| received.set_constants_local(&job.module, is_local));
    edits.undo_after_cleanup();
    job.verify()?;
    job.reach(Stage::Opt)
}

fn inline_constants(module: &Module, constants: &FxHashMap<Vec<u8>, u64>) {
    for global in module
        .globals()
        .into_iter()
        .filter(|global| global.is_declaration())
    {
        if let Some(&value) = constants.get(&global.name()) {
            global.replace_by_address(value);
        }
    }
}

/// Arguments for `ingot backend`, each ended by a zero byte.
fn recompile_command(job: &Job) -> Vec<u8> {
    let mut command = match job.task.phase {
        Phase::FullLtoPostLink => b"--regular\0".to_vec(),
        Phase::ThinLtoPostLink => b"--plugin-opt=-thinlto-assume-merged\0".to_vec(),
    };
    for option in job.config().code.to_options() {
        command.extend([b"--plugin-opt=", option.as_bytes(), b"\0"].concat());
    }
    command
}
