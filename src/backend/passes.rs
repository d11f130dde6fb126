//! LLVM's own pipeline, run in stretches and without the work that would change nothing.
//!
//! The *head* needs the whole module. The *tail* is passes that work on one function at a time,
//! and then a cleanup that removes what they left unused.

use std::rc::Rc;

use super::cuts::find_cuts;
use super::{Job, Settled, inlined, settled};
use crate::config::{Extension, ExtensionPoint, PassList, Phase};
use crate::llvm::{Index, Pipeline, PipelineOptions};
use crate::{LLVM, Result};

/// In an ordinary pipeline these do nothing to the code. The first makes notes that only OpenMP's
/// optimiser and GPU targets read, and the second needs a profile.
const IDLE: [&str; 2] = ["CalledValuePropagationPass", "PGOIndirectCallPromotion"];

pub struct Passes<'a> {
    job: &'a Job,
    pipeline: Pipeline<'a>,
    /// The pipeline's top-level entries, by the names of their classes.
    entries: Vec<String>,
    settled: Rc<Settled>,
    /// Where the tail starts. The lower levels and custom pipelines are all head.
    tail: usize,
    /// Where its cleanup starts.
    cleanup: usize,
}

impl<'a> Passes<'a> {
    pub fn new(job: &'a Job, index: Option<&'a Index>, settled: Settled) -> Result<Self> {
        // Importing or merging may have brought a profile or OpenMP since the record was made.
        let still_applies = settled::applies(job.config(), &job.module);
        let settled = Rc::new(if still_applies {
            settled
        } else {
            Settled::default()
        });
        let pipeline = build(job, index, &settled)?;
        let entries = pipeline.entries(true);
        let is_custom = !job.config().code.passes.is_empty();
        let cuts = find_cuts(&entries, job.task.phase).filter(|_| !is_custom);
        let (tail, cleanup) = cuts.unwrap_or((entries.len(), entries.len()));
        Ok(Self {
            job,
            pipeline,
            entries,
            settled,
            tail,
            cleanup,
        })
    }

    pub fn has_tail(&self) -> bool {
        self.tail < self.entries.len()
    }

    /// With `may_split`, partitions may be left to run the tail.
    pub fn run_head(&mut self, may_split: bool) {
        self.pipeline.print_if_requested();
        let module = &self.job.module;
        let is_ordinary = settled::is_ordinary(self.job.config(), module);
        for (position, entry) in self.entries[..self.tail].iter().enumerate() {
            if entry.starts_with("function")
                && entry.contains("InstCombinePass")
                && !self.settled.is_empty()
            {
                self.settled.spare(module);
                self.pipeline.run(position..position + 1);
                settled::spare_none(module);
            } else if !(is_ordinary && IDLE.contains(&entry.as_str())) {
                self.pipeline.run(position..position + 1);
            }
        }
        // The tail infers attributes once more, such as that a function never returns. A partition
        // would not learn them about the others' functions, so that is done here as well.
        let mut tail = self.tail..self.cleanup;
        let inference =
            tail.find(|&entry| self.entries[entry] == "cgscc(PostOrderFunctionAttrsPass)");
        if let Some(entry) = inference.filter(|_| may_split) {
            self.pipeline.run(entry..entry + 1);
        }
        // A compiler leaves ThinLTO's tail to the link, but has run all that regular LTO's has.
        if self.job.task.phase == Phase::FullLtoPostLink && self.has_tail() {
            self.settled.spare(module);
        }
    }

    /// ThinLTO's tail only updates the `GlobalsAA` of its head, which a partition has not run.
    pub fn restore_head_analyses(&mut self) {
        if self.job.task.phase == Phase::ThinLtoPostLink {
            self.pipeline.compute_globals_aa();
        }
    }

    pub fn run_function_passes(&mut self) {
        self.pipeline.run(self.tail..self.cleanup);
        settled::spare_none(&self.job.module);
    }

    pub fn run_cleanup(&mut self) {
        self.pipeline.run(self.cleanup..self.entries.len());
    }

    /// As `run_cleanup`. Calls `set_local` with true before the pass that makes lookup tables
    /// relative, which needs their elements to be local, and with false after it.
    pub fn run_partition_cleanup(&mut self, set_local: impl Fn(bool)) {
        for entry in self.cleanup..self.entries.len() {
            let converts_tables = self.entries[entry] == "RelLookupTableConverterPass";
            if converts_tables {
                set_local(true);
            }
            self.pipeline.run(entry..entry + 1);
            if converts_tables {
                set_local(false);
            }
        }
    }

    /// Changes the module between two stretches.
    pub fn edit_module<T>(&mut self, edit: impl FnOnce() -> T) -> T {
        self.pipeline.forget_analyses();
        let result = edit();
        self.pipeline.load_profile_summary();
        result
    }
}

fn build<'a>(
    job: &'a Job,
    index: Option<&'a Index>,
    settled: &Rc<Settled>,
) -> Result<Pipeline<'a>> {
    let (config, phase) = (job.config(), job.task.phase);
    let code = &config.code;
    let extend = |point, passes: &mut PassList| {
        config.hooks.extend(
            Extension {
                point,
                level: code.level,
                phase,
            },
            passes,
        );
        match point {
            ExtensionPoint::CgsccOptimizerLate if !settled.is_empty() => {
                let settled = settled.clone();
                passes.exempt(move |function| settled.contains(function), "");
                inlined::postpone(passes);
            }
            // A partition has no record of what is settled, but may have postponed functions.
            ExtensionPoint::OptimizerEarly if settled::applies(config, &job.module) => {
                inlined::catch_up(passes)
            }
            _ => {}
        }
    };
    let options = PipelineOptions {
        level: code.level,
        thin: phase == Phase::ThinLtoPostLink,
        vectorize: code.vectorize.unwrap_or(code.level >= 2),
        merge_functions: code.merge_functions,
        unified: code.unified,
        freestanding: code.freestanding,
        log_passes: config.debug_pass_manager,
        profile: code.profile(),
        passes: &code.passes,
        alias_analyses: &code.alias_analyses,
        plugins: &job.unit.session.plugins,
        unskippable_passes: LLVM.unskippable_passes,
        extend: &extend,
    };
    let pipeline = Pipeline::new(&job.module, job.machine()?, index, &options);
    let pipeline =
        pipeline.map_err(|cause| job.failure()(format!("cannot build the pipeline: {cause}")))?;
    job.check()?;
    Ok(pipeline)
}
