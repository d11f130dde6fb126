//! Functions that need not go through the same passes a second time.
//!
//! The compiler has already simplified every function, and for regular LTO optimised it fully. The
//! link-time pipelines do that again, but find little unless the link has changed the function or
//! has learnt something about a global that it names. A fingerprint covers both.

use once_cell::sync::Lazy;
use rustc_hash::FxHashSet;

use crate::config::{Config, Embed, Phase, may_tune_passes};
use crate::input::triple;
use crate::llvm::{self, CalleeFacts, Fingerprint, Global, Kind, Module, ProfileUse};

/// Whether LLVM's pipeline will run on this module as it is meant to by default, so that we know
/// which of its work is wasted.
pub fn is_ordinary(config: &Config, module: &Module) -> bool {
    let code = &config.code;
    !code.exact_pipeline
        && !code.no_pass_skipping
        && code.embed == Embed::Nothing
        && code.passes.is_empty()
        && code.alias_analyses.is_empty()
        && code.pass_plugins.is_empty()
        && !config.hooks.adds_passes()
        && !may_tune_passes(&llvm::process::parsed_options())
        && matches!(code.profile(), ProfileUse::None)
        && !module.has_flag("ProfileSummary")
        && !module.has_flag("openmp")
        && !triple::is_gpu(&module.triple())
}

/// Whether any of the module's functions can count as settled.
pub fn applies(config: &Config, module: &Module) -> bool {
    // Nothing shows whether bitcode was compiled at O3, so at that level nothing is skipped.
    config.code.level == 2 && is_ordinary(config, module)
}

/// How a callee treats a pointer helps only if its caller can tell that memory from the rest. What
/// else is known about an argument, such as its range, was learnt from the callers.
static FACTS: Lazy<CalleeFacts> = Lazy::new(|| {
    CalleeFacts::new(
        &["nounwind", "willreturn", "noreturn"],
        &["returned"],
        &[
            "captures",
            "readnone",
            "readonly",
            "writeonly",
            "initializes",
        ],
    )
});

/// The fingerprints of functions as the compiler left them.
#[derive(Default)]
pub struct Settled(FxHashSet<u64>);

impl Settled {
    /// Records some of a module's functions, if the compiler has done at least what the link would.
    /// It must come before the link tells them anything new.
    pub fn record<'m>(
        &mut self,
        config: &Config,
        phase: Phase,
        module: &'m Module,
        select: impl Fn(Global<'m>) -> bool,
    ) -> llvm::Result<()> {
        if !applies(config, module) {
            return Ok(());
        }
        let is_candidate = |global: &Global<'m>| {
            global.kind() == Kind::Function
                && !global.is_declaration()
                && select(*global)
                // A coroutine is simplified for the sake of splitting it, which is yet to come.
                && !global.has_attribute("presplitcoroutine")
                // At -Os the compiler ran fewer loop passes than regular LTO does.
                && !(phase == Phase::FullLtoPostLink && global.has_attribute("optsize"))
        };
        let functions = module.globals().into_iter().filter(is_candidate);
        let fingerprints = functions
            .map(|function| function.fingerprint(&FACTS))
            .collect::<llvm::Result<Vec<_>>>()?;
        if were_compiled_at_o2(phase, &fingerprints) {
            self.0
                .extend(fingerprints.iter().map(|fingerprint| fingerprint.hash));
        }
        Ok(())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn contains(&self, function: Global) -> bool {
        !self.is_empty()
            && function
                .fingerprint(&FACTS)
                .is_ok_and(|fingerprint| self.0.contains(&fingerprint.hash))
    }

    /// Has function passes pass over the functions that are still as they were recorded.
    pub(super) fn spare(&self, module: &Module) {
        defined_functions(module)
            .filter(|&function| self.contains(function))
            .for_each(|function| function.set_spared(true));
    }
}

/// Undoes [`Settled::spare`].
pub(super) fn spare_none(module: &Module) {
    defined_functions(module).for_each(|function| function.set_spared(false));
}

fn defined_functions(module: &Module) -> impl Iterator<Item = Global<'_>> {
    module
        .globals()
        .into_iter()
        .filter(|global| global.kind() == Kind::Function && !global.is_declaration())
}

/// Bitcode does not record its optimisation level, but O2 and above leave traces that O1 cannot.
fn were_compiled_at_o2(phase: Phase, functions: &[Fingerprint]) -> bool {
    let count =
        |has: fn(&Fingerprint) -> bool| functions.iter().filter(|function| has(function)).count();
    let (possible, seen) = match phase {
        // Before a thin link, only those levels mark tail calls, and they mark some in most callers.
        Phase::ThinLtoPostLink => (
            count(|function| function.calls > 0),
            count(|function| function.tail_calls > 0),
        ),
        // Below them, clang vectorises only on request, and forbids unrolling every loop unless it is
        // given -funroll-loops.
        Phase::FullLtoPostLink if count(|function| function.vectorized_loops > 0) == 0 => {
            return false;
        }
        Phase::FullLtoPostLink => (
            count(|function| function.loops > 0),
            count(|function| function.loops > function.rolled_loops),
        ),
    };
    seen > 0 && seen * 4 >= possible
}
