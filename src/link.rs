//! A whole link, as its caller sees it.

use std::ffi::OsString;
use std::sync::Arc;

use crate::backend::MERGED;
use crate::cache::key::{LevelKey, LinkInputKey};
use crate::input::{compatibility, triple};
use crate::resolve::{self, Resolved, Unified, units};
use crate::session::Session;
use crate::{
    Config, Diagnostic, Input, Lookahead, Object, Observer, Resolution, Result, os, output, stages,
};

/// Bitcode inputs on their way to native objects.
pub struct Link {
    config: Config,
    files: Vec<Arc<Resolved>>,
    skipped: Vec<OsString>,
    lookahead: Lookahead,
}

impl Link {
    /// A link with no inputs yet.
    pub fn new(config: Config) -> Self {
        Self {
            config,
            files: Vec::new(),
            skipped: Vec::new(),
            lookahead: Lookahead::default(),
        }
    }

    /// Adds an input, with a resolution for each of its [`Input::symbols`].
    ///
    /// The order of inputs is the order of their constructors.
    pub fn add(&mut self, input: Input, resolutions: Vec<Resolution>) -> Result<()> {
        self.add_to_group(input, resolutions, 0)
    }

    /// As [`Self::add`]. Inputs with different values of `group` share no object, and no code or
    /// data is copied between them, so that a linker can place each group in its own memory.
    pub fn add_to_group(
        &mut self,
        input: Input,
        resolutions: Vec<Resolution>,
        group: usize,
    ) -> Result<()> {
        if resolutions.len() != input.symbols().len() {
            let (symbols, given) = (input.symbols().len(), resolutions.len());
            return Err(input.unusable(format!(
                "it has {symbols} symbols, but {given} resolutions were given"
            )));
        }
        compatibility::check_input(&input, &self.config.code)?;
        let first = self
            .files
            .iter()
            .map(|file| &file.input)
            .find(|first| !first.triple().is_empty());
        if let Some(first) =
            first.filter(|_| self.config.code.triple.is_none() && !input.triple().is_empty())
            && !triple::can_mix(first.triple(), input.triple())
        {
            let [ours, theirs] = [input.triple(), first.triple()].map(String::from_utf8_lossy);
            let first = first.name().display();
            return Err(input.unusable(format!(
                "it is for {ours}, but {first} is for {theirs}; compile both for one target"
            )));
        }
        self.files.push(Arc::new(Resolved {
            input,
            resolutions,
            index: self.files.len(),
            group,
        }));
        Ok(())
    }

    /// Names an input that the linker looked at and left out. An index-only link writes files for it.
    pub fn skip(&mut self, name: OsString) {
        self.skipped.push(name);
    }

    /// Lets the link use what was read ahead. That changes its speed and nothing else.
    pub fn use_lookahead(&mut self, lookahead: Lookahead) {
        self.lookahead = lookahead;
    }

    /// Optimises and compiles. The objects are in the order that they should be linked in.
    pub fn run(self, observer: &mut dyn Observer) -> Result<Vec<Object>> {
        let Self {
            config,
            files,
            skipped,
            lookahead,
        } = self;
        if let Some(path) = &config.resolution_file {
            let mut text = Vec::new();
            let mut flags = config
                .code
                .llvm_options
                .iter()
                .filter_map(|it| ingot_args::split_flag(it));
            let lists_exports = config.code.whole_program_visibility
                || flags.any(|(name, _)| name == "whole-program-visibility");
            files
                .iter()
                .for_each(|file| file.describe(&mut text, lists_exports));
            os::write_file(path, &text)?;
        }
        let mut unified = match (config.code.unified, config.code.thinlto) {
            (false, _) => Unified::No,
            (true, false) => Unified::Regular,
            (true, true) => Unified::Thin,
        };
        let mut members = resolve::route(&files, &mut unified, config.code.merge_all)?;
        units::assign(&mut members, observer);
        let unit_inputs = units::list_inputs(&members, &config.code);
        let size_of = |thin| {
            members
                .iter()
                .filter(|member| member.thin == thin)
                .map(|member| member.info().size)
                .sum::<usize>()
        };
        let (regular_bytes, thin_bytes) = (size_of(false), size_of(true));
        let thin_count = members.iter().filter(|member| member.thin).count();

        let session = Session::new(
            config,
            thin_count + usize::from(regular_bytes > 0),
            regular_bytes + thin_bytes,
        )?;
        for file in &files {
            session.validator.add(&file.input);
        }
        if let Some(batch) = &session.batch {
            batch.name_modules(files.iter().map(|file| &file.input));
            if !batch.runs_ingot && regular_bytes > 0 && thin_count == 0 {
                observer.diagnostic(&Diagnostic::warning(
                    "clang cannot run the jobs of full LTO, so nothing is distributed; \
                     add -Wl,-plugin-opt=thinlto-remote-compiler=ingot",
                ));
            }
        }
        // Without regular LTO there is little to save beyond what the modules' own entries do.
        let cache = session
            .cache
            .as_ref()
            .filter(|_| regular_bytes > 0 && session.config.index_only.is_none());
        let address = cache.map(|cache| {
            let inputs = files.iter().map(|file| LinkInputKey {
                name: file.input.id(),
                content_hash: file.input.content_hash().as_bytes(),
                resolutions: &file.resolutions,
                group: file.group,
            });
            cache.address(LevelKey::Link {
                inputs: inputs.collect(),
            })
        });
        let first = session.work(MERGED.to_bytes(), regular_bytes, move |session| {
            stages::run(session, &members, unified, &skipped, lookahead)
        });
        let pieces = session.gather(first, address, observer)?;
        // Only the partitions of unit 0 have task numbers of their own.
        let get_inputs = |task| {
            unit_inputs
                .get(&task)
                .or(unit_inputs.get(&0))
                .cloned()
                .unwrap_or_default()
        };
        output::into_objects(pieces, &session.config.code, get_inputs)
    }
}
