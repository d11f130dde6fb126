//! Adding passes to a pipeline: by name, written in Rust, or from a pass plugin.

use std::cell::RefCell;
use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::os::unix::ffi::OsStrExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::ptr;
use std::rc::Rc;

use inkwell::llvm_sys::prelude::{LLVMModuleRef, LLVMValueRef};
use inkwell::values::FunctionValue;

use super::glue::{check, lend};
use super::{Context, Global, Result, ffi};
use crate::diagnostic::{Severity, panic_message};

/// An LLVM pass plugin. It stays loaded until the process ends.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct PassPlugin(*const ffi::IngotPassPlugin);

// SAFETY: it is never changed or freed, and LLVM calls plugins from many threads itself.
unsafe impl Send for PassPlugin {}
// SAFETY: as above.
unsafe impl Sync for PassPlugin {}

impl PassPlugin {
    pub fn load(path: &Path) -> Result<Self> {
        let mut raw = ptr::null();
        // SAFETY: runs the code of a library that the user named for that purpose.
        check(unsafe {
            ffi::ingot_pass_plugin_load(lend(path.as_os_str().as_bytes()), &raw mut raw)
        })?;
        Ok(Self(raw))
    }
}

/// A place in LLVM's pipelines where passes can be added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExtensionPoint {
    /// Module passes at the start of regular LTO.
    FullLinkTimeOptimizationEarly,
    /// Module passes at the end of regular LTO.
    FullLinkTimeOptimizationLast,
    /// Module passes before a ThinLTO module is simplified.
    PipelineEarlySimplification,
    /// Module passes after a ThinLTO module is simplified.
    OptimizerEarly,
    /// Module passes at the end of a ThinLTO backend.
    OptimizerLast,
    /// Function passes after several runs of the instruction combiner.
    Peephole,
    /// Function passes before the vectorisers.
    VectorizerStart,
    /// Function passes after the vectorisers.
    VectorizerEnd,
    /// Function passes late in a ThinLTO function's simplification.
    ScalarOptimizerLate,
    /// Call-graph passes after ThinLTO's inliner.
    CgsccOptimizerLate,
    /// Loop passes before loop deletion, in ThinLTO.
    LateLoopOptimizations,
    /// Loop passes after the others, in ThinLTO.
    LoopOptimizerEnd,
}

impl ExtensionPoint {
    fn from_raw(point: ffi::IngotExtensionPoint) -> Self {
        use ffi::IngotExtensionPoint::*;
        match point {
            IngotAtFullEarly => Self::FullLinkTimeOptimizationEarly,
            IngotAtFullLast => Self::FullLinkTimeOptimizationLast,
            IngotAtEarlySimplification => Self::PipelineEarlySimplification,
            IngotAtOptimizerEarly => Self::OptimizerEarly,
            IngotAtOptimizerLast => Self::OptimizerLast,
            IngotAtPeephole => Self::Peephole,
            IngotAtVectorizerStart => Self::VectorizerStart,
            IngotAtVectorizerEnd => Self::VectorizerEnd,
            IngotAtScalarOptimizerLate => Self::ScalarOptimizerLate,
            IngotAtCgsccOptimizerLate => Self::CgsccOptimizerLate,
            IngotAtLateLoopOptimizations => Self::LateLoopOptimizations,
            IngotAtLoopOptimizerEnd => Self::LoopOptimizerEnd,
        }
    }
}

/// A Rust function that LLVM calls with a module, or with a function in it.
pub(super) struct Callback {
    call: Box<dyn Fn(LLVMModuleRef, LLVMValueRef) -> bool>,
    context: Rc<Context>,
}

/// Runs `call`, and turns a panic into an error that fails the task.
fn guarded<T>(context: &Context, call: impl FnOnce() -> T) -> Option<T> {
    let outcome = catch_unwind(AssertUnwindSafe(call));
    outcome
        .map_err(|panic| context.report(Severity::Error, panic_message(&*panic)))
        .ok()
}

/// The passes at one extension point of a pipeline that is being built.
///
/// A mistake, such as text that does not parse, fails the link.
pub struct PassList<'a> {
    raw: *mut ffi::IngotPassList,
    builder: &'a Builder<'a>,
}

impl PassList<'_> {
    /// Adds LLVM's own passes, written as for `opt -passes=`.
    pub fn add(&mut self, passes: &str) {
        // SAFETY: the list is live during the callback that got it.
        self.report(check(unsafe {
            ffi::ingot_passes_add_text(self.raw, lend(passes))
        }));
    }

    /// Adds a pass written in Rust, at an extension point for module or function passes.
    ///
    /// At the latter kind it also receives the function, and may change only that one.
    /// It returns whether it changed anything.
    pub fn add_pass(
        &mut self,
        pass: impl for<'c> Fn(&inkwell::module::Module<'c>, Option<FunctionValue<'c>>) -> bool + 'static,
    ) {
        let callback = self.keep(Box::new(move |module, function| {
            // SAFETY: LLVM lends both for the call, and the wrapper is never dropped.
            let module = ManuallyDrop::new(unsafe { inkwell::module::Module::new(module) });
            // SAFETY: it is null, which gives `None`, or a function of that module.
            pass(&module, unsafe { FunctionValue::new(function) })
        }));
        // SAFETY: the list is live, and the pipeline owns the callback.
        self.report(check(unsafe {
            ffi::ingot_passes_add_callback(self.raw, callback)
        }));
    }

    /// At [`ExtensionPoint::CgsccOptimizerLate`]: some functions get the passes `instead`, if any,
    /// and not the simplification that follows. The first exemption to accept a function holds.
    pub(crate) fn exempt(&mut self, accepts: impl Fn(Global<'_>) -> bool + 'static, instead: &str) {
        let callback = self.keep_predicate(accepts);
        // SAFETY: the list is live, and the pipeline owns the callback.
        self.report(check(unsafe {
            ffi::ingot_passes_add_exemption(self.raw, callback, lend(instead))
        }));
    }

    /// At an extension point for module passes: simplifies some functions as ThinLTO does at O2.
    pub(crate) fn simplify(&mut self, accepts: impl Fn(Global<'_>) -> bool + 'static) {
        let callback = self.keep_predicate(accepts);
        // SAFETY: the list is live, and the pipeline owns the callback.
        unsafe { ffi::ingot_passes_add_simplification(self.raw, callback) }
    }

    fn keep_predicate(&self, accepts: impl Fn(Global<'_>) -> bool + 'static) -> ffi::IngotCallback {
        self.keep(Box::new(move |_, function| {
            Global::wrap(function).is_some_and(&accepts)
        }))
    }

    fn keep(&self, call: Box<dyn Fn(LLVMModuleRef, LLVMValueRef) -> bool>) -> ffi::IngotCallback {
        unsafe extern "C" fn forward(
            state: *mut c_void,
            module: LLVMModuleRef,
            function: LLVMValueRef,
        ) -> bool {
            // SAFETY: the pipeline that makes this call owns the callback.
            let callback = unsafe { &*state.cast::<Callback>() };
            guarded(&callback.context, || (callback.call)(module, function)).unwrap_or(true)
        }
        let callback = Rc::new(Callback {
            call,
            context: self.builder.context.clone(),
        });
        let state = Rc::as_ptr(&callback).cast_mut().cast();
        self.builder.callbacks.borrow_mut().push(callback);
        ffi::IngotCallback {
            state,
            call: Some(forward),
        }
    }

    fn report(&self, outcome: Result<()>) {
        if let Err(cause) = outcome {
            self.builder
                .context
                .report(Severity::Error, format!("cannot add a pass: {cause}"));
        }
    }
}

pub(super) struct Builder<'a> {
    pub extend: &'a dyn Fn(ExtensionPoint, &mut PassList),
    pub context: &'a Rc<Context>,
    pub callbacks: RefCell<Vec<Rc<Callback>>>,
}

pub(super) unsafe extern "C" fn extend(
    state: *mut c_void,
    point: ffi::IngotExtensionPoint,
    raw: *mut ffi::IngotPassList,
) {
    // SAFETY: LLVM calls this only within `Pipeline::new`, whose builder the state is.
    let builder = unsafe { &*state.cast::<Builder>() };
    guarded(builder.context, || {
        (builder.extend)(
            ExtensionPoint::from_raw(point),
            &mut PassList { raw, builder },
        )
    });
}
