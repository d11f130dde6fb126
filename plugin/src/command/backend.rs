//! `ingot backend`: one module to one object, with the flags that clang takes for that.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use ingot_lto::config::{Flow, Options, Phase, Relocation, Stage};
use ingot_lto::inkwell::targets::{TargetMachine, TargetTriple};
use ingot_lto::standalone::{self, Source};
use ingot_lto::{Config, Input, LLVM, bitcode_of, os};

use super::front::{self, Flag, Word, Words, set};

#[derive(Default)]
struct Request {
    options: Options,
    output: Option<PathBuf>,
    index: Option<PathBuf>,
    /// Makes this a job of a distributed link.
    ticket: Option<OsString>,
    regular: bool,
    assembly: bool,
    emits_llvm: bool,
    splits_dwarf: bool,
}

pub fn run(arguments: Vec<OsString>) -> Result<()> {
    ingot_lto::guard_process();
    let (mut request, mut inputs) = (Request::default(), Vec::new());
    let mut words = Words::new(arguments)?;
    while let Some(word) = words.next() {
        match word {
            Word::File(input) => inputs.push(PathBuf::from(input)),
            Word::Flag(flag) => request.apply(&flag, &mut words)?,
        }
    }
    let [input] = &inputs[..] else {
        bail!("{} modules were named; name one", inputs.len());
    };
    let output = request.output.take();
    let output = output.context("no output; name one with -o")?;
    let mut config = request.options.configure(&output);
    config.exits_soon = true;
    front::refuse_inert(&request.options)?;
    let is_link =
        config.index_only.is_some() || config.cache_dir.is_some() || config.distributor.is_some();
    ensure!(
        !is_link,
        "thinlto-index-only, thinlto-distributor= and cache-dir= are only for a link; drop them"
    );

    let shard = request.index.as_deref().map(os::read_file).transpose()?;
    if let Some(ticket) = &request.ticket {
        let is_plain =
            !(request.regular || request.assembly || request.emits_llvm || request.splits_dwarf);
        ensure!(
            is_plain,
            "a link's job takes none of --regular, -S, -emit-llvm and -gsplit-dwarf"
        );
        let ticket = ticket.to_string_lossy();
        let bundle = standalone::run_job(config, input, shard, &ticket, &mut front::print)?;
        return Ok(os::write_file(&output, &bundle)?);
    }
    let source = match (shard, request.regular) {
        (Some(_), true) => bail!("--regular takes no index; drop -fthinlto-index="),
        (Some(shard), false) => Source::Shard(shard),
        (None, true) => Source::Alone(Phase::FullLtoPostLink),
        (None, false) => Source::Alone(Phase::ThinLtoPostLink),
    };
    request.direct_output(&mut config, &output)?;
    if let Some(object) =
        standalone::compile(config, Input::open(input)?, source, &mut front::print)?
    {
        os::write_file(&output, &object.code)?;
    }
    Ok(())
}

impl Request {
    fn apply(&mut self, flag: &Flag, words: &mut Words) -> Result<()> {
        let (options, is_on) = (&mut self.options, !flag.name.starts_with("fno-"));
        let code = &mut options.config.code;
        match (flag.name.as_str(), &flag.joined) {
            ("o", _) => self.output = Some(words.value(flag)?.into()),
            ("fthinlto-index", Some(file)) => self.index = Some(file.into()),
            ("plugin-opt" | "mllvm", _) => set(options, "", words.value(flag)?)?,
            ("ticket", Some(ticket)) => self.ticket = Some(ticket.clone()),
            ("regular", None) => self.regular = true,
            ("S", None) => self.assembly = true,
            ("emit-llvm", None) => self.emits_llvm = true,
            ("gsplit-dwarf", None) => self.splits_dwarf = true,
            ("x", None) => ensure!(words.value(flag)? == "ir", "the only language is -x ir"),
            // These ask for what always happens.
            ("c" | "xir" | "Wno-unused-command-line-argument" | "Wno-override-module", None) => {}

            ("O" | "Og", None) => code.level = 1,
            // Functions carry the wish for small code themselves.
            ("Os" | "Oz", None) => code.level = 2,
            (level @ ("O0" | "O1" | "O2" | "O3"), None) => set(options, level, "")?,
            ("fPIC" | "fpic" | "fPIE" | "fpie", None) => code.relocation = Relocation::Pic,
            ("fno-PIC" | "fno-pic" | "fno-PIE" | "fno-pie", None) => {
                code.relocation = Relocation::Static;
            }
            ("ffunction-sections" | "fno-function-sections", None) => {
                code.function_sections = is_on;
            }
            ("fdata-sections" | "fno-data-sections", None) => code.data_sections = is_on,
            ("faddrsig" | "fno-addrsig", None) => code.address_significance = is_on,
            ("fvectorize" | "fno-vectorize", None) => code.vectorize = Some(is_on),
            ("floop-interchange" | "fno-loop-interchange", None) => {
                // An LLVM option turns pass skipping off, so the default is not spelt out.
                if is_on != LLVM.interchanges_loops {
                    set(options, "-enable-loopinterchange=", is_on.to_string())?;
                }
            }
            ("target", _) => {
                let triple = TargetTriple::create(&words.value(flag)?.to_string_lossy());
                let triple = TargetMachine::normalize_triple(&triple);
                code.triple = Some(triple.as_str().to_string_lossy().into_owned());
            }
            ("march" | "mcpu", Some(cpu)) => set(options, "mcpu=", cpu)?,
            ("fpass-plugin", Some(file)) => code.pass_plugins.push(file.into()),
            ("fprofile-sample-use", Some(file)) => code.sample_profile = Some(file.into()),
            ("fprofile-use", Some(file)) => code.cs_profile = Some(file.into()),
            ("fcs-profile-generate", folder) => {
                let folder = PathBuf::from(folder.clone().unwrap_or_default());
                code.cs_profile = Some(folder.join("default_%m.profraw"));
                code.cs_profile_generate = true;
            }
            _ => bail!(
                "unknown option '{}'; see `ingot help backend`",
                flag.word.display()
            ),
        }
        Ok(())
    }

    fn direct_output(&self, config: &mut Config, output: &Path) -> Result<()> {
        let code = &mut config.code;
        ensure!(
            code.partitions.is_none() && code.split_size.is_none(),
            "there is one object, so drop lto-partitions= and split-size="
        );
        code.assembly |= self.assembly;
        // A link numbers its .dwo files, but here each module would be number 0.
        let dwo = output.with_extension("dwo");
        code.dwo_file = match (&code.dwo_dir, dwo.file_name()) {
            (Some(folder), Some(name)) => Some(folder.join(name)),
            _ => self.splits_dwarf.then_some(dwo),
        };
        if self.emits_llvm {
            let (output, as_text) = (output.to_owned(), code.assembly);
            config.hooks.on_module(Stage::PreCodegen, move |_, module| {
                let contents = if as_text {
                    module.print_to_string().to_bytes().to_vec()
                } else {
                    bitcode_of(module)
                };
                os::write_file(&output, &contents).map(|()| Flow::Stop)
            });
        }
        Ok(())
    }
}
