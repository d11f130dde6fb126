//! The regular generator: all modules become one object.

use std::ffi::{CStr, CString, OsString};
use std::num::NonZeroUsize;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use ingot_lto::config::{CodeOptions, Flow, Relocation, Stage};
use ingot_lto::{Config, Error, Extras, Link, Observer, Result, inspect, os};
use rustc_hash::FxHashSet;

use super::module::{Source, unusable};
use super::pause::Paused;
use super::target::Target;
use super::{c_string, options, resolve};

/// All that decides the object.
#[derive(Default)]
pub struct Settings {
    pub target: Target,
    pub preserved: FxHashSet<Vec<u8>>,
    pub preserves_all: bool,
    sources: Vec<Source>,
    definitions: resolve::StrongDefinitions,
    /// Options that are not parsed yet.
    stored: Vec<OsString>,
}

impl Settings {
    pub fn add(&mut self, source: Source) -> Result<()> {
        self.definitions.add(&source.input)?;
        self.sources.push(source);
        Ok(())
    }

    pub fn store_options(&mut self, words: Vec<OsString>) -> Result<()> {
        options::allow_storing()?;
        self.stored.extend(words);
        Ok(())
    }

    fn config(&mut self) -> Result<Config> {
        options::parse_stored(std::mem::take(&mut self.stored))?;
        let chosen = self
            .sources
            .iter()
            .find_map(|source| source.triple.as_deref());
        let own = self.sources.first().map(|first| first.input.triple());
        let defaults = CodeOptions {
            triple: chosen.map(|triple| triple.to_string_lossy().into()),
            relocation: Relocation::Pic,
            merge_all: true,
            keep_link_once: true,
            always_emit_regular: true,
            ..CodeOptions::default()
        };
        let triple = chosen.map(CStr::to_bytes).or(own).unwrap_or_default();
        let (mut config, _) = self.target.configure(defaults, triple)?;
        (config.jobs, config.cache_dir) = (Some(NonZeroUsize::MIN), None);
        config.hooks.on_module(Stage::PreOpt, |task, module| {
            let verdict = module.verify().map(|()| Flow::Continue);
            verdict.map_err(|report| {
                let report = report.to_string_lossy();
                unusable(
                    &task.module,
                    format!("the merged IR is invalid: {}", report.trim_end()),
                )
            })
        });
        Ok(config)
    }

    fn link(&self, config: Config) -> Result<Link> {
        // Without the optimiser, what is dead would still be referred to.
        let keeps_all = self.preserves_all || config.code.codegen_only;
        resolve::link(config, &self.sources, |symbol| {
            // The optimiser may yet turn one call into another, as it does `printf` into `puts`.
            let may_be_called =
                || !symbol.is_undefined() && inspect::is_library_function(symbol.ir_name());
            keeps_all || self.preserved.contains(symbol.name()) || may_be_called()
        })
    }
}

#[derive(Default)]
pub struct Generator {
    settings: Settings,
    pub embeds_use_lists: bool,
    /// The client has asked for optimisation, so all later results are of optimised code.
    is_optimized: bool,
    /// The link that has got as far as that.
    optimized: Option<Paused>,
    object: Vec<u8>,
    object_path: CString,
}

impl Generator {
    /// A link that has started knows nothing of a change, so the next step starts another.
    pub fn change(&mut self) -> &mut Settings {
        self.optimized = None;
        &mut self.settings
    }

    pub fn replace_modules(&mut self, source: Source) -> Result<()> {
        self.is_optimized = false;
        let settings = self.change();
        settings.sources.clear();
        settings.definitions = Default::default();
        settings.add(source)
    }

    pub fn optimize(&mut self, observer: &mut dyn Observer) -> Result<&Paused> {
        let paused = match self.optimized.take() {
            Some(paused) => paused,
            None => {
                let config = self.settings.config()?;
                Paused::at(
                    Stage::Opt,
                    config,
                    |config| self.settings.link(config),
                    observer,
                )?
            }
        };
        self.is_optimized = true;
        Ok(self.optimized.insert(paused))
    }

    pub fn write_merged(&mut self, path: &Path, observer: &mut dyn Observer) -> Result<()> {
        let extras = Extras {
            use_lists: self.embeds_use_lists,
            ..Extras::default()
        };
        let bitcode = if self.is_optimized {
            self.optimize(observer)?.bitcode(extras, observer)?
        } else {
            // The client may go on to preserve more symbols, so this link is not worth keeping.
            let config = self.settings.config()?;
            let build = |config| self.settings.link(config);
            Paused::at(Stage::Internalize, config, build, observer)?.bitcode(extras, observer)?
        };
        os::write_file(path, &bitcode)
    }

    /// Optimises, unless that is done, and generates code.
    pub fn compile(&mut self, observer: &mut dyn Observer) -> Result<&[u8]> {
        self.is_optimized = true;
        self.generate_code(observer)
    }

    /// Does not optimise unless the client has asked for that.
    pub fn generate_code(&mut self, observer: &mut dyn Observer) -> Result<&[u8]> {
        let mut objects = match self.optimized.take() {
            Some(paused) => paused.finish(observer)?,
            None => {
                let mut config = self.settings.config()?;
                config.code.codegen_only = !self.is_optimized;
                self.settings.link(config)?.run(observer)?
            }
        };
        let object = objects.pop().expect("regular LTO emits an object");
        self.object = object.code;
        Ok(&self.object)
    }

    /// The client deletes the file.
    pub fn compile_to_file(&mut self, observer: &mut dyn Observer) -> Result<&CStr> {
        let object = self.compile(observer)?;
        let file = tempfile::Builder::new()
            .prefix("lto-ingot-")
            .suffix(".o")
            .tempfile();
        let path = file
            .and_then(|file| Ok(file.into_temp_path().keep()?))
            .map_err(Error::io("create a file in", &std::env::temp_dir()))?;
        os::write_file(&path, object)?;
        self.object_path = c_string(path.as_os_str().as_bytes());
        Ok(&self.object_path)
    }
}
