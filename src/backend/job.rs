//! One task at work on one module, in a context of its own.

use std::cell::RefCell;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Arc;

use once_cell::unsync::OnceCell;

use super::{Unit, remarks};
use crate::cache::key::LevelKey;
use crate::cache::{Checksums, Key, Level};
use crate::config::{Config, Flow, Stage, Task};
use crate::llvm::{self, Machine, MachineOptions, Module, RemarkFile, trace};
use crate::output::Piece;
use crate::{Error, Result, Severity};

/// Why a job ends early.
pub enum Halt {
    /// A hook asked for it.
    Stopped,
    /// The cache has all of the unit's results.
    Cached(Vec<Piece>),
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub type Step<T = ()> = std::result::Result<T, Halt>;

pub struct Job {
    pub unit: Arc<Unit>,
    pub task: Task,
    pub module: Module,
    machine: OnceCell<Machine>,
    remarks: Option<RemarkFile>,
    pub(super) piece: RefCell<Piece>,
}

impl Job {
    /// The job that starts a unit.
    pub fn first(unit: Arc<Unit>, module: Module) -> Result<Self> {
        let task = unit.task.clone();
        let file = remarks::get_unit_path(&unit.session.config.remarks, &task);
        Self::new(unit, task, module, &file)
    }

    pub(super) fn partition(unit: Arc<Unit>, task: Task, module: Module) -> Result<Self> {
        let file = remarks::get_partition_path(&unit.session.config.remarks, &task);
        Self::new(unit, task, module, &file)
    }

    /// `file` is for the job's remarks.
    fn new(unit: Arc<Unit>, task: Task, module: Module, file: &Path) -> Result<Self> {
        let options = &unit.session.config.remarks;
        let remarks = RemarkFile::open(module.context(), file, options).map_err(|cause| {
            Error::Link(format!(
                "cannot write remarks to {}: {cause}",
                file.display()
            ))
        })?;
        let piece = Piece::new(&task).into();
        Ok(Self {
            unit,
            task,
            module,
            machine: OnceCell::new(),
            remarks: Some(remarks),
            piece,
        })
    }

    pub fn config(&self) -> &Config {
        &self.unit.session.config
    }

    /// For `map_err`: names the module in one of LLVM's errors.
    pub fn failure(&self) -> impl FnOnce(String) -> Error {
        Error::task(self.task.module.as_bytes())
    }

    /// The first call settles the module's triple.
    pub fn machine(&self) -> Result<&Machine> {
        self.machine
            .get_or_try_init(|| self.create_machine())
            .map_err(self.failure())
    }

    fn create_machine(&self) -> llvm::Result<Machine> {
        let code = &self.config().code;
        if let Some(triple) = &code.triple {
            self.module.set_triple(triple.as_bytes())?;
        } else if self.module.triple().is_empty() {
            let triple = code
                .default_triple
                .clone()
                .map_or_else(llvm::process::default_triple, String::into_bytes);
            self.module.set_triple(&triple)?;
        }
        let options = MachineOptions {
            cpu: &code.cpu,
            features: &code.features,
            level: code.codegen_level.unwrap_or(code.level),
            relocation: code.relocation.for_module(&self.module),
            function_sections: code.function_sections,
            data_sections: code.data_sections,
            address_significance: code.address_significance,
            relax_relocations: code.relax_relocations,
            verbose_asm: code.assembly,
        };
        let remedy = if cfg!(feature = "static-llvm") {
            "the tuned build knows only the host's target, so install Ingot with LLVM=system"
        } else {
            "compile for a target that LLVM has"
        };
        Machine::new(&self.module, &options).map_err(|cause| format!("{cause}; {remedy}"))
    }

    /// Gathers what LLVM has had to say. LLVM carries on after an error, so this is where one counts.
    pub fn check(&self) -> Result<()> {
        let diagnostics = self.module.context().take_diagnostics();
        let (errors, others): (Vec<_>, Vec<_>) = diagnostics
            .into_iter()
            .partition(|found| found.severity == Severity::Error);
        self.piece.borrow_mut().diagnostics.extend(others);
        if errors.is_empty() {
            return Ok(());
        }
        Err(self.failure()(
            errors
                .into_iter()
                .map(|error| error.message)
                .collect::<Vec<_>>()
                .join("\n"),
        ))
    }

    pub(super) fn verify(&self) -> Result<()> {
        let verdict = if self.config().verify {
            self.module.verify()
        } else {
            Ok(())
        };
        verdict.map_err(|report| self.failure()(format!("the IR is invalid: {report}")))
    }

    /// Shows the module to the hooks of a stage.
    pub fn reach(&self, stage: Stage) -> Step {
        self.check()?;
        match self
            .config()
            .hooks
            .visit_module(stage, &self.task, &self.module)?
        {
            Flow::Continue => Ok(()),
            Flow::Stop => Err(Halt::Stopped),
        }
    }

    /// Does the work of the job that starts a unit, and delivers the result.
    pub fn run(self, work: impl FnOnce(&Self) -> Step) -> Result<()> {
        let unit = self.unit.clone();
        let mut cached = None;
        let (piece, outcome) = self.perform(|job| match work(job) {
            Err(Halt::Cached(pieces)) => {
                cached = Some(pieces);
                Ok(())
            }
            step => step,
        });
        unit.deliver_all(cached.unwrap_or_else(|| vec![piece]));
        outcome
    }

    /// Ends the job if the cache knows what its module, as it is now, compiles to. `module` covers
    /// all else that the results depend on.
    pub fn recall(&self, module: Key) -> Step {
        let Some(cache) = &self.unit.session.cache else {
            return Ok(());
        };
        let _span = trace::span("Recall", "");
        let checksums = Checksums::new(self.module.source_checksums());
        let diagnostics = &self.piece.borrow().diagnostics;
        let key = LevelKey::Imported {
            module,
            diagnostics,
        };
        let address = cache.address_of_bitcode(&self.module.to_bare_bitcode(), &checksums, key);
        let cached = self.unit.recall(Level::Imported, address);
        cached.map_or(Ok(()), |pieces| Err(Halt::Cached(pieces)))
    }

    /// A failed job still has a piece, for its warnings.
    pub(super) fn perform(mut self, work: impl FnOnce(&Self) -> Step) -> (Piece, Result<()>) {
        let outcome = match work(&self) {
            Ok(()) | Err(Halt::Stopped | Halt::Cached(_)) => Ok(()),
            Err(Halt::Failed(error)) => Err(error),
        };
        let closed = self.remarks.take().map_or(Ok(()), |mut file| file.close());
        let closed = closed.map_err(|cause| Error::Link(format!("cannot write remarks: {cause}")));
        let outcome = outcome.and(self.check()).and(closed);
        let mut piece = self.piece.replace(Piece::new(&self.task));
        piece.cacheable &= outcome.is_ok();

        if self.config().exits_soon && self.unit.session.scheduler.is_draining() {
            // Freeing a large module takes time, and no task is left to use the memory.
            std::mem::forget(self.module);
        }
        (piece, outcome)
    }
}
