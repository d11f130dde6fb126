//! The flags of `llvm-lto2 run`, as plugin options.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use ingot_lto::config::{Options, Relocation};
use ingot_lto::{Config, LLVM, os};

use crate::command::front::{self, Flag, Word, Words, set};

/// Flags with a value, and the plugin options that take it.
const VALUES: [(&str, &str); 22] = [
    ("O", "O"),
    ("aa-pipeline", "lto-aa-pipeline="),
    ("cache-dir", "cache-dir="),
    ("cg-opt-level", "lto-CGO"),
    ("default-triple", "default-triple="),
    ("dtlto-compiler", "thinlto-remote-compiler="),
    ("dtlto-distributor", "thinlto-distributor="),
    ("load-pass-plugin", "load-pass-plugin="),
    ("lto-cspgo-profile-file", "cs-profile-path="),
    ("lto-sample-profile-file", "sample-profile="),
    ("mattr", "-mattr="),
    ("mcpu", "mcpu="),
    ("opt-pipeline", "lto-newpm-passes="),
    ("override-triple", "mtriple="),
    ("pass-remarks-filter", "opt-remarks-passes="),
    ("pass-remarks-format", "opt-remarks-format="),
    (
        "pass-remarks-hotness-threshold",
        "opt-remarks-hotness-threshold=",
    ),
    ("pass-remarks-output", "opt-remarks-filename="),
    ("relocation-model", "relocation-model="),
    ("stats-file", "stats-file="),
    ("thinlto-threads", "jobs="),
    ("time-trace-granularity", "time-trace-granularity="),
];

/// Flags with values between commas, and the plugin options that take each.
const LISTS: [(&str, &str); 4] = [
    ("dtlto-compiler-arg", "thinlto-remote-compiler-arg="),
    (
        "dtlto-compiler-prepend-arg",
        "thinlto-remote-compiler-prepend-arg=",
    ),
    ("dtlto-distributor-arg", "thinlto-distributor-arg="),
    ("select-save-temps", "save-temps="),
];

/// Flags that are on or off, and the plugin options that turn them on.
const SWITCHES: [(&str, &str); 8] = [
    ("debug-pass-manager", "debug-pass-manager"),
    ("lto-cspgo-gen", "cs-profile-generate"),
    ("lto-freestanding", "freestanding"),
    ("pass-remarks-with-hotness", "opt-remarks-with-hotness"),
    ("save-temps", "save-temps"),
    ("thinlto-distributed-indexes", "thinlto-index-only"),
    ("thinlto-emit-imports", "thinlto-emit-imports-files"),
    (
        "whole-program-visibility-enabled-in-lto",
        "whole-program-visibility",
    ),
];

/// What a command line asks for.
pub struct Request {
    pub config: Config,
    pub inputs: Vec<OsString>,
    pub resolutions: Vec<OsString>,
    /// The names that the linker will be given with `--wrap`.
    pub wrapped: Vec<OsString>,
    /// The names that the output exports.
    pub exported: HashSet<OsString>,
    pub output: PathBuf,
}

#[derive(Default)]
struct Parser {
    options: Options,
    resolutions: Vec<OsString>,
    wrapped: Vec<OsString>,
    exported: HashSet<OsString>,
    output: Option<PathBuf>,
    assembly: bool,
    emits_indexes: bool,
    traces_time: bool,
    trace_file: Option<PathBuf>,
}

impl Request {
    pub fn parse(arguments: Vec<OsString>) -> Result<Self> {
        let (mut parser, mut inputs) = (Parser::default(), Vec::new());
        use_llvm_lto2_defaults(&mut parser.options.config);
        let mut words = Words::new(arguments)?;
        while let Some(word) = words.next() {
            match word {
                Word::File(input) => inputs.push(input),
                Word::Flag(flag) => parser.apply(&flag, &mut words)?,
            }
        }
        ensure!(!inputs.is_empty(), "no input files; name some bitcode");
        let output = parser.output.context("no output; name one with -o")?;

        let mut options = parser.options;
        let only_indexes = options.replaces_link();
        if parser.emits_indexes {
            set(&mut options, "thinlto-index-only", "")?;
        }
        // llvm-lto2 names each saved file after the output, where a linker would not.
        let save_temps = std::mem::take(&mut options.save_temps);
        let mut config = options.configure(&output);
        front::refuse_inert(&options)?;
        config.exits_soon = true;
        config.code.assembly |= parser.assembly;
        save_temps.install(&mut config, &output, false);
        if let Some(indexes) = &mut config.index_only {
            (indexes.thin_modules_only, indexes.also_compile) = (true, !only_indexes);
        }
        if let Some(distributor) = &mut config.distributor {
            distributor.compiler.get_or_insert(std::env::current_exe()?);
        }
        if parser.traces_time {
            let beside_output = || os::with_suffix(&output, LLVM.time_trace_suffix);
            config.time_trace = Some(parser.trace_file.unwrap_or_else(beside_output));
        } else {
            let is_unused = parser.trace_file.is_some();
            ensure!(!is_unused, "-time-trace-file needs -time-trace; add it");
        }
        Ok(Self {
            config,
            inputs,
            resolutions: parser.resolutions,
            wrapped: parser.wrapped,
            exported: parser.exported,
            output,
        })
    }
}

fn use_llvm_lto2_defaults(config: &mut Config) {
    config.verify = true;
    config.remarks.format = "yaml".into();
    let code = &mut config.code;
    (code.function_sections, code.data_sections) = (false, false);
    (code.codegen_level, code.relocation) = (Some(2), Relocation::Pic);
    (code.relax_relocations, code.keep_whole, code.relocatable) = (true, true, true);
}

impl Parser {
    fn apply(&mut self, flag: &Flag, words: &mut Words) -> Result<()> {
        let (name, options) = (flag.name.as_str(), &mut self.options);
        let find = |table: &[(&str, &'static str)]| {
            let row = table.iter().find(|(flag, _)| *flag == name);
            row.map(|(_, option)| *option)
        };
        match name {
            "r" => self.resolutions.push(words.value(flag)?),
            "wrap" => self.wrapped.push(words.value(flag)?),
            "export-dynamic-symbol" => self.exported.extend([words.value(flag)?]),
            "o" => self.output = Some(words.value(flag)?.into()),
            "plugin-opt" => set(options, "", words.value(flag)?)?,
            "filetype" => self.assembly = choice(flag, words, &["obj", "asm"])? == "asm",
            "unified-lto" => {
                let mode = choice(flag, words, &["default", "full", "thin"])?;
                let code = &mut options.config.code;
                (code.unified, code.thinlto) = (mode != "default", mode == "thin");
            }
            "thinlto-emit-indexes" => self.emits_indexes = is_on(flag)?,
            "time-trace" => self.traces_time = is_on(flag)?,
            "time-trace-file" => self.trace_file = Some(words.value(flag)?.into()),
            "x86-relax-relocations" => options.config.code.relax_relocations = is_on(flag)?,
            "validate-all-vtables-have-type-infos" | "all-vtables-have-type-infos" => {
                ensure!(!is_on(flag)?, "Ingot does not support -{name}; drop it");
            }
            _ if let Some(option) = find(&VALUES) => set(options, option, words.value(flag)?)?,
            _ if let Some(option) = find(&LISTS) => {
                for value in words.value(flag)?.as_bytes().split(|&byte| byte == b',') {
                    set(options, option, OsStr::from_bytes(value))?;
                }
            }
            _ if let Some(option) = find(&SWITCHES) => {
                if is_on(flag)? {
                    set(options, option, "")?;
                }
            }
            _ if name.len() == 2 && name.starts_with('O') => set(options, name, "")?,
            _ => set(options, "", &flag.word)?,
        }
        Ok(())
    }
}

fn is_on(flag: &Flag) -> Result<bool> {
    ingot_args::is_on(flag.joined.as_deref())
        .map_err(|advice| anyhow!("bad option '{}': {advice}", flag.word.display()))
}

fn choice(flag: &Flag, words: &mut Words, choices: &[&'static str]) -> Result<&'static str> {
    let value = words.value(flag)?;
    let choice = choices.iter().find(|choice| value == **choice);
    choice.copied().with_context(|| {
        let (name, value, choices) = (&flag.name, value.display(), choices.join(", "));
        format!("bad option '-{name}={value}': choose one of {choices}")
    })
}
