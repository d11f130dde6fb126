//! The thin generator: each module becomes an object of its own.

use std::collections::BTreeMap;
use std::ffi::{CString, OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use ingot_lto::config::{CodeOptions, Flow, Hooks, Phase, Stage};
use ingot_lto::os::{with_suffix, write_file};
use ingot_lto::{
    Config, Error, Extras, Input, Observer, Result, Symbol, bitcode_of, bitcode_with, standalone,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cache::{self, Limit};
use super::module::{Source, read_single_module};
use super::target::Target;
use super::{c_string, resolve};

const TEMPORARIES: [(Stage, &str); 5] = [
    (Stage::PreOpt, "0.original"),
    (Stage::Promote, "1.promoted"),
    (Stage::Internalize, "2.internalized"),
    (Stage::Import, "3.imported"),
    (Stage::Opt, "4.opt"),
];

#[derive(Default)]
pub struct Generator {
    pub target: Target,
    pub preserved: FxHashSet<Vec<u8>>,
    pub cache_dir: Option<PathBuf>,
    pub cache_limits: Vec<Limit>,
    /// What the names of temporaries start with.
    pub temporaries: Option<PathBuf>,
    pub objects_dir: Option<PathBuf>,
    pub skips_codegen: bool,
    pub codegen_only: bool,
    /// The results, in the order of the modules, unless they went to `objects_dir`.
    pub objects: Vec<Vec<u8>>,
    pub object_files: Vec<CString>,
    inputs: Vec<Input>,
    /// Where each identifier is in `inputs`.
    positions: Arc<FxHashMap<OsString, usize>>,
    /// Adding a module has no result, so its failure fails the link.
    refusal: Option<String>,
}

impl Generator {
    pub fn add(&mut self, identifier: &OsStr, file: &[u8]) -> Result<()> {
        let mut identifier = identifier.to_owned();
        // Members of an archive may share a name.
        while self.positions.contains_key(&identifier) {
            identifier.push(format!("#{}", self.inputs.len()));
        }
        let input = read_single_module(&identifier, file).inspect_err(|error| {
            self.refusal.get_or_insert_with(|| error.to_string());
        })?;
        Arc::make_mut(&mut self.positions).insert(identifier, self.inputs.len());
        self.inputs.push(input);
        Ok(())
    }

    pub fn process(&mut self, observer: &mut dyn Observer) -> Result<()> {
        (self.objects, self.object_files) = (Vec::new(), Vec::new());
        if let Some(reason) = &self.refusal {
            return Err(Error::Link(reason.clone()));
        }
        if !self.codegen_only {
            let mut definitions = resolve::StrongDefinitions::default();
            self.inputs
                .iter()
                .try_for_each(|input| definitions.add(input))?;
        }
        let mut config = self.config()?;
        let (sender, bitcode) = mpsc::channel();
        if self.skips_codegen {
            let positions = self.positions.clone();
            config.hooks.on_module(Stage::Opt, move |task, module| {
                let extras = Extras {
                    summary: true,
                    use_lists: true,
                };
                // The receiver outlives the link.
                let _ = sender.send((positions[&task.module], bitcode_with(module, extras)));
                Ok(Flow::Stop)
            });
        }
        let mut results = self.compile(config, observer)?;
        results.extend(bitcode.try_iter());
        let objects = results.into_values().collect();
        match &self.objects_dir {
            Some(folder) => self.object_files = self.write_objects(folder, objects)?,
            None => self.objects = objects,
        }
        Ok(())
    }

    fn triple(&self) -> &[u8] {
        self.inputs.first().map(Input::triple).unwrap_or_default()
    }

    fn config(&self) -> Result<Config> {
        let defaults = CodeOptions {
            level: 3,
            vectorize: Some(true),
            data_sections: false,
            codegen_only: self.codegen_only,
            ..CodeOptions::default()
        };
        let (mut config, limits) = self.target.configure(defaults, self.triple())?;
        config.cache_dir = self.cache_dir.clone().or(config.cache_dir);
        config.cache_policy = cache::policy(limits.iter().chain(&self.cache_limits));
        if let Some(start) = self.temporaries.as_ref().filter(|_| !self.codegen_only) {
            self.save_temporaries(start, &mut config.hooks);
        }
        Ok(config)
    }

    fn save_temporaries(&self, start: &Path, hooks: &mut Hooks) {
        for (stage, name) in TEMPORARIES {
            let (start, positions) = (start.to_owned(), self.positions.clone());
            hooks.on_module(stage, move |task, module| {
                // Every link has a merged module, though here it is empty.
                if task.phase == Phase::FullLtoPostLink {
                    return Ok(Flow::Continue);
                }
                let path = with_suffix(&start, format!("{}.{name}.bc", positions[&task.module]));
                write_file(&path, &bitcode_of(module)).map(|()| Flow::Continue)
            });
        }
        let path = with_suffix(start, "index.bc");
        hooks
            .on_index(move |index| write_file(&path, &index.to_bitcode()).map(|()| Flow::Continue));
    }

    /// The objects, by the position of their module.
    fn compile(
        &self,
        config: Config,
        observer: &mut dyn Observer,
    ) -> Result<BTreeMap<usize, Vec<u8>>> {
        let (thin, others): (Vec<_>, Vec<_>) =
            self.inputs.iter().partition(|input| input.is_thin());
        let is_named = |symbol: &Symbol| self.preserved.contains(symbol.name());
        // A client that names no symbol has not thought about it, rather than wanting empty objects.
        let keeps_all = !self.inputs.iter().flat_map(Input::symbols).any(is_named);
        // A module with no ThinLTO summary is compiled alone, so to the rest it is a native object.
        let outside = others.iter().flat_map(|input| input.symbols());
        let outside: FxHashSet<_> = outside.map(Symbol::name).collect();

        let mut objects = BTreeMap::new();
        for input in others {
            let source = standalone::Source::Alone(Phase::ThinLtoPostLink);
            let object = standalone::compile(config.clone(), input.clone(), source, observer)?;
            objects.extend(object.map(|object| (self.positions[input.name()], object.code)));
        }
        let sources: Vec<_> = thin
            .iter()
            .map(|&input| Source::from(input.clone()))
            .collect();
        let is_visible =
            |symbol: &Symbol| keeps_all || is_named(symbol) || outside.contains(symbol.name());
        let linked = resolve::link(config, &sources, is_visible)?.run(observer)?;
        let positions = thin.iter().map(|input| self.positions[input.name()]);
        objects.extend(positions.zip(linked.into_iter().map(|object| object.code)));
        Ok(objects)
    }

    /// Writes all files or none.
    fn write_objects(&self, folder: &Path, objects: Vec<Vec<u8>>) -> Result<Vec<CString>> {
        fs::create_dir_all(folder).map_err(Error::io("create folder", folder))?;
        let triple = String::from_utf8_lossy(self.triple());
        let architecture = triple.split('-').next().unwrap_or_default();
        let paths: Vec<_> = (0..objects.len())
            .map(|position| folder.join(format!("{position}.{architecture}.thinlto.o")))
            .collect();
        let remove_all = || paths.iter().for_each(|path| drop(fs::remove_file(path)));
        // LLVM's library leaves hard links into its cache here, which must not be written through.
        remove_all();
        let mut files = paths.iter().zip(&objects);
        files
            .try_for_each(|(path, object)| write_file(path, object))
            .inspect_err(|_| remove_all())?;
        Ok(paths
            .iter()
            .map(|path| c_string(path.as_os_str().as_bytes()))
            .collect())
    }
}
