//! `save-temps`, which is a set of hooks.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::{Config, Flow, Phase, Stage, Task};
use crate::os::{with_suffix, write_file};

/// Which intermediate files to keep.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SaveTemps {
    /// The stages at which each module is written.
    pub stages: Vec<Stage>,
    /// Each symbol's resolution.
    pub resolution: bool,
    /// The combined index.
    pub index: bool,
    /// The objects. The caller writes them, as it is the one that receives them.
    pub objects: bool,
}

impl SaveTemps {
    /// Everything.
    pub fn all() -> Self {
        Self {
            stages: Stage::ALL.to_vec(),
            resolution: true,
            index: true,
            objects: true,
        }
    }

    /// Adds one kind of file, by its name in `save-temps=`.
    pub fn select(&mut self, name: &str) -> Result<(), String> {
        match name {
            "resolution" => self.resolution = true,
            "combinedindex" => self.index = true,
            "prelink" => self.objects = true,
            _ => self.stages.push(Stage::ALL.into_iter().find(|stage| stage.name() == name).ok_or(
                "choose resolution, preopt, promote, internalize, import, opt, precodegen, combinedindex or prelink",
            )?),
        }
        Ok(())
    }

    /// Adds the hooks, after those that `config` has, so that one of those can stop a task first.
    ///
    /// Files are named after `output` and the task. With `beside_inputs`, those of a ThinLTO
    /// module are named after the module instead.
    pub fn install(&self, config: &mut Config, output: &Path, beside_inputs: bool) {
        config.keep_value_names |= !self.stages.is_empty();
        if let Some(distributor) = &mut config.distributor {
            distributor.keep_files |= self.objects || !self.stages.is_empty();
        }
        if self.resolution {
            config.resolution_file = Some(with_suffix(output, ".resolution.txt"));
        }
        for &stage in &self.stages {
            let output = output.to_owned();
            config.hooks.on_module(stage, move |task, module| {
                let stem: PathBuf = if beside_inputs && task.phase == Phase::ThinLtoPostLink {
                    OsStr::new(&task.module).into()
                } else {
                    with_suffix(&output, format!(".{}", task.number))
                };
                let ending = format!(
                    "{}.{}.{}.bc",
                    Task::part_suffix(task.part),
                    stage as usize,
                    stage.name()
                );
                write_file(
                    &with_suffix(&stem, ending),
                    &crate::llvm::bitcode_of(module),
                )?;
                Ok(Flow::Continue)
            });
        }
        if self.index {
            let output = output.to_owned();
            config.hooks.on_index(move |index| {
                write_file(&with_suffix(&output, ".index.bc"), &index.to_bitcode())?;
                write_file(&with_suffix(&output, ".index.dot"), &index.to_dot())?;
                Ok(Flow::Continue)
            });
        }
    }
}
