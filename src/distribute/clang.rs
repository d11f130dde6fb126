//! A link's settings as clang's arguments. One that clang cannot be given is refused.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use object::{Object, ObjectSymbol};

use super::order::{Order, json_word};
use crate::config::{CodeOptions, Config, Embed, Relocation};
use crate::input::triple;
use crate::llvm::ProfileUse;
use crate::resolve::Member;
use crate::{Error, Result};

/// The code generator's switches that clang's driver passes to a link, and their `clang -cc1` flags.
const FRONTEND_FLAGS: [(&str, &str); 7] = [
    ("call-graph-section", "-fexperimental-call-graph-section"),
    ("crel", "--crel"),
    ("enable-jmc-instrument", "-fjmc"),
    ("enable-tlsdesc", "-enable-tlsdesc"),
    ("implicit-mapsyms", "-mmapsyms=implicit"),
    (
        "partition-static-data-sections",
        "-fpartition-static-data-sections",
    ),
    ("split-machine-functions", "-fsplit-machine-functions"),
];

/// The arguments that all jobs share.
pub fn arguments(config: &Config) -> Result<Vec<OsString>> {
    // Naming every field makes a new one a compile error here, not a dropped setting.
    let CodeOptions {
        level,
        codegen_level,
        cpu,
        features,
        triple,
        relocation,
        function_sections,
        data_sections,
        address_significance,
        relax_relocations,
        vectorize,
        merge_functions,
        freestanding,
        passes,
        alias_analyses,
        pass_plugins,
        embed,
        assume_merged,
        codegen_only,
        split_size,
        llvm_options,
        // Each job has its own arguments for these.
        default_triple: _,
        dwo_dir: _,
        dwo_file: _,
        // `CodeOptions::profile` chooses among these.
        sample_profile: _,
        cs_profile: _,
        cs_profile_generate: _,
        // These are the link's business, or what clang does anyway.
        assembly: _,
        pass_plugin_inputs: _,
        whole_program_visibility: _,
        unified: _,
        thinlto: _,
        exact_pipeline: _,
        no_pass_skipping: _,
        partitions: _,
        keep_whole: _,
        relocatable: _,
        always_emit_regular: _,
        inline_type_constants: _,
        merge_all: _,
        keep_link_once: _,
    } = &config.code;
    let remarks = &config.remarks;
    let untranslatable = [
        ("lto-CGO", codegen_level.is_some_and(|own| own != *level)),
        ("mtriple=", triple.is_some()),
        ("relocation-model=", *relocation == Relocation::DynamicNoPic),
        ("merge-functions", *merge_functions),
        ("freestanding", *freestanding),
        ("lto-newpm-passes=", !passes.is_empty()),
        ("lto-aa-pipeline=", !alias_analyses.is_empty()),
        ("load-pass-plugin=", !pass_plugins.is_empty()),
        ("-lto-embed-bitcode=", *embed != Embed::Nothing),
        ("-thinlto-assume-merged", *assume_merged),
        ("codegen-only", *codegen_only),
        ("split-size=", split_size.is_some()),
        ("opt-remarks-with-hotness", remarks.with_hotness),
        (
            "opt-remarks-hotness-threshold=",
            remarks.hotness_threshold != Some(0),
        ),
    ];
    if let Some((option, _)) = untranslatable.iter().find(|(_, is_set)| *is_set) {
        return Err(Error::BadOption {
            option: (*option).into(),
            cause: "it cannot be passed on to clang; drop it, or add thinlto-remote-compiler=ingot"
                .into(),
        });
    }

    let vectorize = vectorize.unwrap_or(*level >= 2);
    let mut words = Words::default();
    words.add(["-c", &format!("-O{level}")]);
    words.add(["-Wno-unused-command-line-argument"]);
    words.switch("function-sections", *function_sections);
    words.switch("data-sections", *data_sections);
    words.switch("addrsig", *address_significance);
    words.switch("vectorize", vectorize);
    words.switch("slp-vectorize", vectorize);
    words.switch("verify-intermediate-code", config.verify);
    if *relocation != Relocation::AsModule {
        words.switch("pic", *relocation == Relocation::Pic);
    }
    if !relax_relocations {
        words.for_frontend(&["-mrelax-relocations=no"]);
    }
    if !cpu.is_empty() {
        words.for_frontend(&["-target-cpu", cpu]);
    }
    words.features(features);
    if config.debug_pass_manager {
        words.for_frontend(&["-fdebug-pass-manager"]);
    }
    words.add_profile(config.code.profile());
    llvm_options
        .iter()
        .for_each(|option| words.llvm_option(option));
    Ok(words.0)
}

/// Tells the job what clang would otherwise take from its host and not from the module.
pub fn describe_module(order: &mut Order, code: &CodeOptions, triple: &[u8], is_pic: bool) {
    let triple = String::from_utf8_lossy(triple);
    let triple = Some(&*triple).filter(|triple| !triple.is_empty());
    let triple = triple.or(code.default_triple.as_deref());
    let arguments = &mut order.arguments;
    arguments.extend(triple.map(|triple| format!("--target={triple}")));
    if code.relocation == Relocation::AsModule {
        arguments.push(if is_pic { "-fpic" } else { "-fno-pic" }.into());
    }
}

/// Has the job write split DWARF to `output`. The object says that it is in the file `name`.
pub fn split_dwarf(order: &mut Order, name: &Path, output: String) -> Result<()> {
    let name = json_word(&name)?;
    for word in ["-split-dwarf-file", &name, "-split-dwarf-output", &output] {
        order.arguments.extend(["-Xclang".into(), word.into()]);
    }
    order.outputs.push(output);
    Ok(())
}

#[derive(Default)]
struct Words(Vec<OsString>);

impl Words {
    fn add(&mut self, words: impl IntoIterator<Item = impl Into<OsString>>) {
        self.0.extend(words.into_iter().map(Into::into));
    }

    fn switch(&mut self, name: &str, is_on: bool) {
        self.add([format!("-f{}{name}", if is_on { "" } else { "no-" })]);
    }

    fn for_frontend(&mut self, words: &[&str]) {
        words.iter().for_each(|word| self.add(["-Xclang", word]));
    }

    fn features(&mut self, features: &str) {
        for feature in features.split_terminator(',') {
            self.for_frontend(&["-target-feature", feature]);
        }
    }

    fn add_profile(&mut self, profile: ProfileUse) {
        let join =
            |option: &str, file: &Path| OsString::from_iter([option.as_ref(), file.as_os_str()]);
        match profile {
            ProfileUse::None => {}
            ProfileUse::Sample(file) => self.add([join("-fprofile-sample-use=", file)]),
            ProfileUse::UseContext(file) => self.add([join("-fprofile-use=", file)]),
            ProfileUse::GenerateContext(file) => self.add([
                "-fcs-profile-generate".into(),
                "-Xclang".into(),
                join("-fprofile-instrument-path=", file),
            ]),
        }
    }

    /// Clang has its own spellings for the code generator's flags. It fails on any other of them.
    fn llvm_option(&mut self, option: &OsStr) {
        let (name, value) = ingot_args::split_flag(option).unwrap_or_default();
        let (name, text) = (name.to_string_lossy(), value.map(OsStr::to_string_lossy));
        let is_on = ingot_args::is_on(value) == Ok(true);
        if let Some((_, flag)) = FRONTEND_FLAGS.iter().find(|(option, _)| *option == name) {
            return self.for_frontend(is_on.then_some(*flag).as_slice());
        }
        match (&*name, text.as_deref()) {
            (
                "function-sections" | "data-sections" | "addrsig" | "emulated-tls"
                | "stack-size-section",
                _,
            ) => self.switch(&name, is_on),
            ("debugger-tune", Some(name)) => {
                self.for_frontend(&[&format!("-debugger-tuning={name}")])
            }
            ("vector-library", Some(library)) => {
                let library = match library {
                    "LIBMVEC" => "libmvec",
                    "sleefgnuabi" => "SLEEF",
                    same => same,
                };
                self.for_frontend(&[&format!("-fveclib={library}")])
            }
            ("mattr", Some(features)) => self.features(features),
            _ => self.add(["-mllvm".as_ref(), option]),
        }
    }
}

/// Given an index that does not fit its module, clang emits nothing and still exits with 0.
pub fn is_complete(object: &[u8], member: &Member) -> bool {
    if !triple::is_elf(member.input().triple()) {
        return !object.is_empty();
    }
    let must_define = member.symbols().any(|(symbol, resolution)| {
        resolution.prevailing && resolution.visible_to_regular && !symbol.is_undefined()
    });
    object::File::parse(object).is_ok_and(|file| {
        let mut symbols = file.symbols();
        !must_define || symbols.any(|symbol| symbol.is_global() && !symbol.is_undefined())
    })
}
