//! Callbacks that see modules at each stage and add passes to pipelines.

use std::sync::Arc;

use super::{Phase, Stage, Task};
use crate::Result;
use crate::llvm::{self, ExtensionPoint, PassList};

/// What a hook wants to happen next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// Go on.
    Continue,
    /// End this task, with no object and no error. Later hooks are not called.
    Stop,
}

/// The combined summary index, just before the thin link.
pub struct IndexView<'a>(&'a llvm::Index);

impl IndexView<'_> {
    /// The identifiers of its modules, in no order.
    pub fn modules(&self) -> Vec<&[u8]> {
        self.0
            .modules()
            .into_iter()
            .filter(|name| !name.is_empty())
            .collect()
    }

    /// Whether anything that the link keeps can reach the non-local symbol with this IR name.
    pub fn is_live(&self, name: &[u8]) -> bool {
        self.0.is_live(llvm::guid(name))
    }

    /// The index as bitcode.
    pub fn to_bitcode(&self) -> Vec<u8> {
        self.0.to_bitcode()
    }

    /// The index as a Graphviz graph.
    pub fn to_dot(&self) -> Vec<u8> {
        self.0.to_dot()
    }
}

/// Where a pipeline is being extended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extension {
    /// The place in the pipeline.
    pub point: ExtensionPoint,
    /// The optimisation level, from 0 to 3.
    pub level: u8,
    /// The kind of pipeline.
    pub phase: Phase,
}

type ModuleHook = dyn Fn(&Task, &inkwell::module::Module<'_>) -> Result<Flow> + Send + Sync;
type IndexHook = dyn Fn(&IndexView<'_>) -> Result<Flow> + Send + Sync;
type Extender = dyn Fn(Extension, &mut PassList<'_>) + Send + Sync;

/// A link's callbacks. They run in the order that they were added, on many threads at once.
#[derive(Clone, Default)]
pub struct Hooks {
    modules: Vec<(Stage, Arc<ModuleHook>)>,
    index: Vec<Arc<IndexHook>>,
    extenders: Vec<Arc<Extender>>,
}

impl Hooks {
    /// Calls `hook` with each module that reaches `stage`.
    pub fn on_module(
        &mut self,
        stage: Stage,
        hook: impl Fn(&Task, &inkwell::module::Module<'_>) -> Result<Flow> + Send + Sync + 'static,
    ) {
        self.modules.push((stage, Arc::new(hook)));
    }

    /// Calls `hook` with the index, if the link has a ThinLTO module. Stopping ends all of ThinLTO.
    pub fn on_index(
        &mut self,
        hook: impl Fn(&IndexView<'_>) -> Result<Flow> + Send + Sync + 'static,
    ) {
        self.index.push(Arc::new(hook));
    }

    /// Calls `extender` at each extension point of each pipeline that is built.
    ///
    /// Modules are then split only after optimisation, so an added pass sees a whole one.
    pub fn extend_pipeline(
        &mut self,
        extender: impl Fn(Extension, &mut PassList<'_>) + Send + Sync + 'static,
    ) {
        self.extenders.push(Arc::new(extender));
    }

    pub(crate) fn is_empty(&self) -> bool {
        !self.sees_modules() && self.index.is_empty() && !self.adds_passes()
    }

    pub(crate) fn sees_modules(&self) -> bool {
        !self.modules.is_empty()
    }

    pub(crate) fn adds_passes(&self) -> bool {
        !self.extenders.is_empty()
    }

    pub(crate) fn visit_module(
        &self,
        stage: Stage,
        task: &Task,
        module: &llvm::Module,
    ) -> Result<Flow> {
        let hooks = self.modules.iter().filter(|(wanted, _)| *wanted == stage);
        until_stopped(hooks.map(|(_, hook)| module.with_inkwell(|module| hook(task, module))))
    }

    pub(crate) fn visit_index(&self, index: &llvm::Index) -> Result<Flow> {
        until_stopped(self.index.iter().map(|hook| hook(&IndexView(index))))
    }

    pub(crate) fn extend(&self, extension: Extension, passes: &mut PassList<'_>) {
        self.extenders
            .iter()
            .for_each(|extender| extender(extension, passes));
    }
}

fn until_stopped(mut calls: impl Iterator<Item = Result<Flow>>) -> Result<Flow> {
    calls
        .find(|flow| !matches!(flow, Ok(Flow::Continue)))
        .unwrap_or(Ok(Flow::Continue))
}
