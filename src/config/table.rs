//! The one table of plugin options. The parser, `ingot help options` and the reference page read it.

use std::ffi::OsStr;
use std::num::NonZeroUsize;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::str::FromStr;

use bstr::ByteSlice;

use super::cache_policy::parse_size;
use super::{
    Embed, MAX_JOBS, MAX_PARTITIONS, Options, OutputKind, Relocation, Replacement, SaveTemps,
};

type Outcome<T = ()> = Result<T, String>;

pub struct Spec {
    pub name: &'static str,
    /// What stands for its value in the manual. A flag has none.
    pub value: &'static str,
    pub help: &'static str,
    pub apply: fn(&mut Options, &OsStr) -> Outcome,
}

impl Spec {
    pub fn usage(&self) -> String {
        format!("{}{}", self.name, self.value)
    }

    /// The value in `option`, if it is this option.
    pub fn value_in<'a>(&self, option: &'a [u8]) -> Option<&'a [u8]> {
        option
            .strip_prefix(self.name.as_bytes())
            .filter(|value| value.is_empty() || !self.value.is_empty())
    }
}

pub struct Section {
    pub title: &'static str,
    pub specs: &'static [Spec],
}

pub fn specs() -> impl Iterator<Item = &'static Spec> {
    SECTIONS.iter().flat_map(|section| section.specs)
}

/// The option that this may be a misspelling of.
pub fn nearest(option: &[u8]) -> Option<&'static Spec> {
    let stem = |name: &str| {
        name.trim_start_matches('-')
            .split('=')
            .next()
            .unwrap_or_default()
            .to_owned()
    };
    let typed = stem(&String::from_utf8_lossy(&option[..option.len().min(100)]));
    let distances =
        specs().map(|spec| (strsim::damerau_levenshtein(&typed, &stem(spec.name)), spec));
    distances
        .filter(|(distance, _)| *distance <= typed.len() / 3)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, spec)| spec)
}

/// Each row is the name, the placeholder for its value, the help, and what it does.
macro_rules! rows {
    ($options:ident, $value:ident: $($name:literal $placeholder:literal $help:literal => $effect:expr;)*) => {
        &[$(Spec {
            name: $name,
            value: $placeholder,
            help: $help,
            apply: |$options, $value| {
                let _ = (&$options, $value);
                $effect;
                Ok(())
            },
        }),*]
    };
}

#[rustfmt::skip]
pub const SECTIONS: &[Section] = &[
    Section { title: "Optimisation", specs: rows![o, v:
        "O" "<N>" "The level of optimisation and code generation, 0 to 3. The default is 2."
            => o.config.code.level = level(v)?;
        "lto-CGO" "<N>" "A separate level for code generation."
            => o.config.code.codegen_level = Some(level(v)?);
        "llvm-version=" "N" "Uses the engine for this major version of LLVM. By default, or if empty, the oldest installed engine that reads every input."
            => o.config.llvm_version = if v.is_empty() { None } else { Some(parsed(v, "write the major version of an LLVM")?) };
        "exact-pipeline" "" "Runs LLVM's stock pipeline, skips nothing, and splits only for `lto-partitions=`. The machine code equals LLVMgold's."
            => o.config.code.exact_pipeline = true;
        "no-pass-skipping" "" "Runs every pass on every function, but splits as usual."
            => o.config.code.no_pass_skipping = true;
        "whole-program-visibility" "" "Treats public vtables as private to the link, unless they are exported."
            => o.config.code.whole_program_visibility = true;
        "merge-functions" "" "Merges identical functions."
            => o.config.code.merge_functions = true;
        "vectorize=" "BOOL" "Turns the vectorisers on or off. By default they run from O2."
            => o.config.code.vectorize = Some(ingot_args::is_on(Some(v))?);
        "freestanding" "" "Assumes nothing about library functions."
            => o.config.code.freestanding = true;
        "codegen-only" "" "Generates code without optimising first."
            => o.config.code.codegen_only = true;
        "lto-newpm-passes=" "PASSES" "A pipeline in place of LLVM's, written as for `opt -passes=`."
            => o.config.code.passes = text(v)?;
        "lto-aa-pipeline=" "ANALYSES" "Alias analyses in place of LLVM's, written as for `opt -aa-pipeline=`."
            => o.config.code.alias_analyses = text(v)?;
        "load-pass-plugin=" "FILE" "Loads an LLVM pass plugin. May be repeated."
            => o.config.code.pass_plugins.push(v.into());
        "pass-plugin-input=" "FILE" "Declares a file that the pass plugins read, or if empty that they read none. A link with a pass plugin needs this to be cached or distributed. May be repeated."
            => o.config.code.pass_plugin_inputs.push(v.into());
        "unifiedlto" "" "Demands `-funified-lto` bitcode and sends it through regular LTO, or with `thinlto` through ThinLTO."
            => o.config.code.unified = true;
        "thinlto" "" "Matters only with `unifiedlto`. Otherwise each file's bitcode decides the kind of LTO."
            => o.config.code.thinlto = true;
        "new-pass-manager" "" "Selects the new pass manager, which is the only one."
            => {};
    ]},
    Section { title: "Target", specs: rows![o, v:
        "mcpu=" "CPU" "The CPU of functions that name none."
            => o.config.code.cpu = text(v)?;
        "mattr=" "FEATURES" "Target features, such as `+avx2`, of functions that name none."
            => o.config.code.features = text(v)?;
        "mtriple=" "TRIPLE" "Replaces every module's triple."
            => o.config.code.triple = optional_text(v)?;
        "default-triple=" "TRIPLE" "The triple of modules that have none."
            => o.config.code.default_triple = optional_text(v)?;
        "relocation-model=" "MODEL" "`static`, `pic` or `dynamic-no-pic`. By default the kind of output decides."
            => o.config.code.relocation = choose(v, &[("static", Relocation::Static), ("pic", Relocation::Pic), ("dynamic-no-pic", Relocation::DynamicNoPic)])?;
        "relax-relocations" "" "Emits x86 relocations that the linker may relax."
            => o.config.code.relax_relocations = true;
    ]},
    Section { title: "Profiles", specs: rows![o, v:
        "sample-profile=" "FILE" "Uses a sample profile. It takes precedence over the next two."
            => o.config.code.sample_profile = path(v);
        "cs-profile-generate" "" "Instruments for a context-sensitive profile."
            => o.config.code.cs_profile_generate = true;
        "cs-profile-path=" "FILE" "The context-sensitive profile to use or, when instrumenting, for the program to write."
            => o.config.code.cs_profile = path(v);
    ]},
    Section { title: "Splitting and resources", specs: rows![o, v:
        "jobs=" "N" "How many tasks may run at once, up to 4096. `0` and `all` mean every core. It never changes the output."
            => o.config.jobs = if v.is_empty() || v == "all" { None } else { NonZeroUsize::new(count(v, 0, MAX_JOBS)?) };
        "memory-limit=" "SIZE" "Holds tasks back while their estimated memory would pass this, such as `8g`. By default, what is free."
            => o.config.memory_limit = Some(parse_size(&text(v)?)?);
        "lto-partitions=" "N" "Makes exactly this many objects of regular LTO, up to 4096. By default the size decides the partitions, and they become one object."
            => o.config.code.partitions = NonZeroUsize::new(count(v, 1, MAX_PARTITIONS)?);
        "split-size=" "N" "The most instructions in a partition, in both kinds of LTO. A function is never cut."
            => o.config.code.split_size = NonZeroUsize::new(count(v, 1, usize::MAX)?);
        "no-split" "" "Splits no module, unless one of the two options above asks."
            => o.config.code.keep_whole = true;
    ]},
    Section { title: "Cache", specs: rows![o, v:
        "cache-dir=" "DIR" "Reuses work from this folder, which is created if need be. Empty turns the cache off."
            => o.config.cache_dir = path(v).map(ingot_args::expand_home);
        "cache-policy=" "POLICY" "When to delete entries, in LLVM's syntax, such as `prune_after=24h:cache_size_bytes=2g`."
            => o.config.cache_policy = text(v)?.parse()?;
    ]},
    Section { title: "Inputs and outputs", specs: rows![o, v:
        "save-temps" "" "Keeps the resolutions, the index, each stage's bitcode and the objects."
            => (o.output, o.save_temps) = (OutputKind::Objects, SaveTemps::all());
        "save-temps=" "STAGE" "Keeps one of `resolution`, `preopt`, `promote`, `internalize`, `import`, `opt`, `precodegen`, `combinedindex` and `prelink`. May be repeated."
            => o.save_temps.select(&text(v)?)?;
        "emit-llvm" "" "Writes internalised, unoptimised bitcode in place of the linker's output."
            => (o.output, o.save_temps) = (OutputKind::Bitcode, SaveTemps::default());
        "emit-asm" "" "Writes assembly in place of the linker's output."
            => (o.output, o.save_temps) = (OutputKind::Assembly, SaveTemps::default());
        "disable-output" "" "Stops before optimisation, and leaves no output."
            => (o.output, o.save_temps) = (OutputKind::Nothing, SaveTemps::default());
        "obj-path=" "FILE" "Keeps the objects as FILE, FILE1, FILE2 and so on."
            => o.object_path = path(v);
        "dwo_dir=" "DIR" "Writes split DWARF to this folder."
            => o.config.code.dwo_dir = path(v);
        "-lto-embed-bitcode=" "WHEN" "`none`, `optimized` or `post-merge-pre-opt`. The last also puts the options to compile it in `.llvmcmd`."
            => o.config.code.embed = choose(v, &[("none", Embed::Nothing), ("optimized", Embed::Optimized), ("post-merge-pre-opt", Embed::BeforeOptimization)])?;
        "-thinlto-assume-merged" "" "Takes ThinLTO modules to have done their importing, as embedded ones have."
            => o.config.code.assume_merged = true;
        "-thinlto-assume-merged=" "BOOL" "The same, spelt with a value."
            => o.config.code.assume_merged = ingot_args::is_on(Some(v))?;
        "extra-library-path=" "DIR" "A further folder to search for the libraries that `#pragma comment(lib)` names."
            => o.extra_library_path = path(v);
        "no-dependent-libraries" "" "Ignores the libraries that `#pragma comment(lib)` names."
            => o.no_dependent_libraries = true;
        "no-fat-lto-objects" "" "Links the native code of fat LTO objects, not their bitcode."
            => o.no_fat_objects = true;
    ]},
    Section { title: "Distributed builds", specs: rows![o, v:
        "thinlto-distributor=" "PROGRAM" "Has this program run the backends, by LLVM's DTLTO protocol."
            => o.distributor.program = v.into();
        "thinlto-distributor-arg=" "ARG" "An argument for the distributor. May be repeated."
            => o.distributor.arguments.push(v.into());
        "thinlto-remote-compiler=" "PROGRAM" "What the jobs run: a program named `ingot`, or clang. Empty means the `ingot` installed with the plugin, which is the default."
            => o.distributor.compiler = path(v);
        "thinlto-remote-compiler-id=" "TEXT" "Identifies the build of clang on the workers. A link whose jobs run clang needs this to be cached. Change it with every upgrade."
            => o.distributor.compiler_id = path(v).map(Into::into);
        "thinlto-remote-compiler-arg=" "ARG" "An argument for that compiler, after the link's settings. May be repeated."
            => o.distributor.compiler_arguments.push(v.into());
        "thinlto-remote-compiler-prepend-arg=" "ARG" "An argument that directly follows that compiler. May be repeated."
            => o.distributor.leading_arguments.push(v.into());
        "thinlto-index-only" "" "Writes `MODULE.thinlto.bc` for each module, and neither compiles nor links them."
            => o.index_only = true;
        "thinlto-index-only=" "FILE" "The same, and lists the modules that are part of the link in FILE."
            => (o.index_only, o.shards.list_file) = (true, path(v));
        "thinlto-emit-imports-files" "" "Also writes `MODULE.imports`, which lists the files that its backend reads."
            => { o.shards.imports_files = true; o.shard_options.push("thinlto-emit-imports-files") };
        "thinlto-prefix-replace=" "OLD;NEW" "Rewrites the start of the paths that `thinlto-index-only` writes."
            => { o.shards.prefix = replacement(v)?; o.shard_options.push("thinlto-prefix-replace") };
        "thinlto-object-suffix-replace=" "OLD;NEW" "Rewrites the end of each module's name."
            => o.object_suffix = replacement(v)?;
    ]},
    Section { title: "Reports", specs: rows![o, v:
        "summary" "" "Prints the time of each phase, the number of partitions, the slowest modules and functions, peak memory and cache hits."
            => o.config.summary = true;
        "no-progress" "" "Shows no progress bar, even on a terminal."
            => o.no_progress = true;
        "time-trace=" "FILE" "Writes a trace that Perfetto opens, with a track for each worker."
            => o.config.time_trace = path(v);
        "time-trace-granularity=" "N" "The shortest event in the trace, in microseconds. The default is 500."
            => o.config.time_trace_granularity = Some(parsed(v, &format!("Invalid time trace granularity: {}; write a number of microseconds", v.display()))?);
        "stats-file=" "FILE" "Writes LLVM's statistics as JSON. A release build of LLVM keeps few or none."
            => o.config.stats_file = path(v);
        "opt-remarks-filename=" "FILE" "Writes optimisation remarks to FILE, and a ThinLTO task's to `FILE.thin.TASK.FORMAT`. If an option asks for a split, a partition's go to `FILE.part.TASK.PART.FORMAT`."
            => o.config.remarks.file = path(v);
        "opt-remarks-passes=" "REGEX" "Keeps only the remarks of matching passes."
            => o.config.remarks.passes = text(v)?;
        "opt-remarks-format=" "FORMAT" "`yaml` or `bitstream`."
            => o.config.remarks.format = choose(v, &[("yaml", "yaml"), ("bitstream", "bitstream")])?.into();
        "opt-remarks-with-hotness" "" "Adds profile counts to remarks."
            => o.config.remarks.with_hotness = true;
        "opt-remarks-hotness-threshold=" "N" "Drops remarks with a lower count. `auto` takes it from the profile."
            => o.config.remarks.hotness_threshold = if v == "auto" { None } else { Some(parsed(v, "write a count or `auto`")?) };
        "debug-pass-manager" "" "Logs each pass to standard error."
            => o.config.debug_pass_manager = true;
        "verify" "" "Verifies the IR before and after optimisation."
            => o.config.verify = true;
        "disable-verify" "" "Does not verify the IR, which is the default."
            => o.config.verify = false;
    ]},
];

/// Whether the option is for GCC's plugin. mold gives every plugin's options to the last one.
pub fn is_for_gcc(option: &[u8]) -> bool {
    option.ends_with(b"/lto-wrapper")
        || option.starts_with(b"-fresolution=")
        || option.starts_with(b"-pass-through=")
}

/// For an option that LLVM parses but nothing acts on, ours that does the job.
pub fn replacement_for_inert(option: &[u8]) -> Option<&'static str> {
    Some(match option.split_str("=").next()? {
        b"-mcpu" => "mcpu=",
        b"-relocation-model" => "relocation-model=",
        b"-x86-relax-relocations" => "relax-relocations",
        b"-enable-merge-functions" => "merge-functions",
        b"-cs-profile-generate" => "cs-profile-generate",
        b"-cs-profile-path" => "cs-profile-path=",
        b"-lto-stats-file" => "stats-file=",
        b"-lto-discard-value-names" => "save-temps",
        name if name.starts_with(b"-lto-pass-remarks-") => "opt-remarks-filename= and its kin",
        _ => return None,
    })
}

fn text(value: &OsStr) -> Outcome<String> {
    value
        .to_str()
        .map(str::to_owned)
        .ok_or("the value must be UTF-8".into())
}

fn optional_text(value: &OsStr) -> Outcome<Option<String>> {
    text(value).map(|text| (!text.is_empty()).then_some(text))
}

fn path(value: &OsStr) -> Option<PathBuf> {
    (!value.is_empty()).then(|| value.into())
}

fn parsed<T: FromStr>(value: &OsStr, remedy: &str) -> Outcome<T> {
    text(value)?.parse().map_err(|_| remedy.to_owned())
}

fn count(value: &OsStr, least: usize, most: usize) -> Outcome<usize> {
    let range = if most == usize::MAX {
        "up".into()
    } else {
        format!("to {most}")
    };
    let remedy = format!("write a number from {least} {range}");
    Some(parsed(value, &remedy)?)
        .filter(|count| (least..=most).contains(count))
        .ok_or(remedy)
}

fn level(value: &OsStr) -> Outcome<u8> {
    choose(value, &[("0", 0), ("1", 1), ("2", 2), ("3", 3)])
        .map_err(|_| "Optimization level must be between 0 and 3".into())
}

fn choose<T: Copy>(value: &OsStr, choices: &[(&str, T)]) -> Outcome<T> {
    let names = || {
        choices
            .iter()
            .map(|(name, _)| *name)
            .collect::<Vec<_>>()
            .join(", ")
    };
    let choice = choices.iter().find(|(name, _)| value == *name);
    choice
        .map(|(_, choice)| *choice)
        .ok_or_else(|| format!("choose one of {}", names()))
}

fn replacement(value: &OsStr) -> Outcome<Replacement> {
    let (old, new) = value
        .as_bytes()
        .split_once_str(";")
        .ok_or("it expects 'old;new' format")?;
    Ok(Replacement {
        old: OsStr::from_bytes(old).into(),
        new: OsStr::from_bytes(new).into(),
    })
}
