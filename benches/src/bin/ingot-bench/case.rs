//! One variant of one program, and the linkers that can link it.

use crate::executable::Executable;
use crate::link::{Usage, link};
use crate::link_line::{LinkLine, find_rust_lld};
use anyhow::{Context, Result, ensure};
use ingot_bench::corpus::{Build, Corpus, Program, hash_file};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

/// What all cases share.
pub struct Setup {
    pub corpus: Corpus,
    /// Keeps what is slow to find and never changes.
    pub store: PathBuf,
    pub plugin: PathBuf,
    pub tuned: Option<PathBuf>,
    pub plugin_options: Vec<OsString>,
    pub any_plugin: bool,
    pub count_instructions: bool,
    pub runs: u32,
    pub cores: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Linker {
    LlvmGold,
    /// Ingot with the engine that it chooses.
    Ingot,
    /// Ingot with `llvm-version=23`.
    Ingot23,
    /// The oldest engine as the plugin, with no loader to choose it.
    EngineAlone,
    Tuned,
    Peer,
}

/// A link whose program runs correctly.
pub struct Linked {
    pub usage: Usage,
    pub executable: Executable,
}

impl Linked {
    /// Adds this run to the earlier ones of the same link.
    pub fn after(mut self, earlier: Option<Self>) -> Self {
        if let Some(earlier) = earlier {
            self.usage = self.usage.merge(earlier.usage);
        }
        self
    }
}

pub struct Case<'a> {
    pub setup: &'a Setup,
    pub build: Build,
    scratch: TempDir,
    /// The paths that linkers see, which stay the same across edits.
    staged: Vec<PathBuf>,
    line: LinkLine,
}

impl<'a> Case<'a> {
    pub fn new(setup: &'a Setup, build: Build) -> Result<Self> {
        let scratch = tempfile::tempdir_in(&setup.store)?;
        let names = build.objects.iter().filter_map(|object| object.file_name());
        let staged: Vec<_> = names.map(|name| scratch.path().join(name)).collect();
        stage(&build, &staged)?;
        let line = LinkLine::of(&build, &staged)?;
        Ok(Self {
            setup,
            build,
            scratch,
            staged,
            line,
        })
    }

    /// Makes later links use the objects of `build`.
    pub fn stage(&self, build: &Build) -> Result<()> {
        stage(build, &self.staged)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// A link of milliseconds needs more runs to be measured as well.
    pub fn runs(&self) -> u32 {
        let factor = if self.build.program == Program::Tiny {
            10
        } else {
            1
        };
        self.setup.runs.saturating_mul(factor)
    }

    /// Links and checks the program. Links that must live side by side differ in `purpose`.
    pub fn link(&self, linker: Linker, purpose: &str, options: &[OsString]) -> Result<Linked> {
        let checked = || {
            let output = self.path(&format!("{linker:?}-{purpose}"));
            let usage = link(self.command(linker, options)?, &output)?;
            let executable = Executable::read(&output)?;
            ensure!(
                executable.names_ingot
                    || self.setup.any_plugin
                    || !matches!(linker, Linker::Ingot | Linker::Ingot23 | Linker::Tuned),
                "the program does not name Ingot in .comment; pass --any-plugin to measure another plugin"
            );
            self.build.program.check(&output)?;
            Ok(Linked { usage, executable })
        };
        let linked = checked().with_context(|| format!("{linker:?}, {purpose}"))?;
        let Usage {
            wall_seconds,
            cpu_seconds,
            peak_mebibytes,
        } = linked.usage;
        eprintln!(
            "{} {} {linker:?} {purpose}: {wall_seconds:.3} s, {cpu_seconds:.3} s CPU, {peak_mebibytes:.0} MiB",
            self.build.program, self.build.variant
        );
        Ok(linked)
    }

    fn command(&self, linker: Linker, options: &[OsString]) -> Result<Command> {
        let setup = self.setup;
        let ingot = |plugin: &Path| {
            self.line
                .gold(plugin, &[&setup.plugin_options, options].concat())
        };
        Ok(match linker {
            Linker::LlvmGold => self.line.gold(&self.line.llvmgold, options),
            Linker::Ingot => ingot(&setup.plugin),
            Linker::Ingot23 => {
                let mut command = ingot(&setup.plugin);
                command.arg("-plugin-opt=llvm-version=23");
                command
            }
            Linker::EngineAlone => {
                let engine = ingot_engines::find_installed(&setup.plugin.with_file_name(""));
                let engine = engine.first().context("the plugin has no engine")?;
                let mut command = ingot(&engine.get_engine_path());
                command.env("LD_PRELOAD", engine.get_library_path());
                command
            }
            Linker::Tuned => ingot(setup.tuned.as_ref().context("no tuned plugin was given")?),
            Linker::Peer => self.line.peer(&find_rust_lld()?),
        })
    }

    /// LLVMgold's program, from an earlier run if its inputs were the same.
    pub fn reference(&self) -> Result<Executable> {
        let mut key = blake3::Hasher::new();
        key.update(self.build.variant.to_string().as_bytes());
        for input in self.build.objects.iter().chain([&self.line.llvmgold]) {
            key.update(hash_file(input)?.as_bytes());
        }
        let kept = self
            .setup
            .store
            .join(format!("{}.llvmgold", key.finalize()));
        if !kept.exists() {
            fs::rename(
                self.link(Linker::LlvmGold, "reference", &[])?
                    .executable
                    .path,
                &kept,
            )?;
        }
        Executable::read(&kept)
    }
}

fn stage(build: &Build, places: &[PathBuf]) -> Result<()> {
    for (object, place) in build.objects.iter().zip(places) {
        if place.exists() {
            fs::remove_file(place)?;
        }
        fs::hard_link(object, place)
            .with_context(|| format!("cannot link to {}", object.display()))?;
    }
    Ok(())
}
