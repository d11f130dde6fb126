//! One program in its folder: compiled once, and linked by calling the linker directly.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use fastrand::Rng;

use crate::generate::Source;
use crate::template::pick;
use ingot_stress::process::run;

/// What a source file is compiled to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Native,
    Full,
    Thin,
}

pub const FORMS: [Form; 3] = [Form::Native, Form::Full, Form::Thin];

/// The flags that compile and link each kind of output.
const SHAPES: [(&[&str], &str); 6] = [
    (&["-fPIE"], "-pie"),
    (&["-fPIC"], "-pie"),
    (&["-fno-pic"], "-no-pie"),
    (&["-fPIC"], "-shared"),
    (&["-fPIC", "-fno-semantic-interposition"], "-shared"),
    (&["-fPIE", "-ffunction-sections", "-fdata-sections"], "-pie"),
];
const OUTPUT: &str = "./output";
const OBJECTS: &str = "objects";

pub struct Build<'a> {
    folder: &'a Path,
    pub files: usize,
    pub has_commons: bool,
    edited_file: usize,
    /// The files from this one on are in an archive.
    first_member: usize,
    /// The linker's arguments, as clang gives them.
    line: Vec<String>,
    is_library: bool,
}

impl<'a> Build<'a> {
    pub fn compile(rng: &mut Rng, folder: &'a Path, sources: &[Source]) -> Result<Self> {
        let (shape, kind) = pick(rng, &SHAPES);
        let has_cxx = sources.iter().any(|source| source.is_cxx);
        let build = Self {
            folder,
            files: sources.len(),
            has_commons: sources
                .iter()
                .any(|source| source.text.contains("((common))")),
            edited_file: rng.usize(..sources.len()),
            first_member: rng.usize(1..sources.len() * 2).min(sources.len()),
            line: linker_line(
                if has_cxx { "clang++-22" } else { "clang-22" },
                kind,
                folder,
            )?,
            is_library: kind == "-shared",
        };
        let debug = pick(rng, &["-g0", "-g0", "-g", "-gline-tables-only"]);
        let protection = pick(rng, &["-fcf-protection=none", "-fcf-protection=full"]);
        for (file, source) in sources.iter().enumerate() {
            let name = format!("{file}.{}", if source.is_cxx { "cpp" } else { "c" });
            let level = pick(
                rng,
                &["-O0", "-O1", "-O2", "-O2", "-O2", "-O2", "-O3", "-Os"],
            );
            for edit in 0..=usize::from(file == build.edited_file) {
                fs::write(
                    folder.join(&name),
                    format!("#define EDIT {edit}\n{}", source.text),
                )?;
                for (form, flag) in FORMS.into_iter().zip(["-fno-lto", "-flto", "-flto=thin"]) {
                    run(build
                        .command("clang-22")
                        .args(["-w", "-c", level, debug, protection, flag, &name])
                        .args(shape)
                        .args(["-o", &build.object(file, form, edit == 1)]))?;
                }
            }
        }
        Ok(build)
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder);
        command
            .env_remove("INGOT_OPTIONS")
            .env_remove("INGOT_CACHE_DIR");
        command
    }

    fn object(&self, file: usize, form: Form, edited: bool) -> String {
        let edit = if edited && file == self.edited_file {
            "-edited"
        } else {
            ""
        };
        format!("{file}-{form:?}{edit}.o")
    }

    pub fn get_path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// Links the files in these forms, and returns the output and the linker's messages.
    pub fn link(
        &self,
        linker: &str,
        options: &[String],
        forms: &[Form],
        edited: bool,
    ) -> Result<(Vec<u8>, String)> {
        let object = |(file, &form)| self.object(file, form, edited);
        let mut inputs: Vec<_> = forms.iter().enumerate().map(object).collect();
        let members = inputs.split_off(self.first_member);
        if !members.is_empty() {
            let archive = format!("{}.a", members.concat());
            if !self.folder.join(&archive).exists() {
                run(self
                    .command("llvm-ar-22")
                    .args(["rc", &archive])
                    .args(members))?;
            }
            inputs.push(archive);
        }
        let mut command = self.command(linker);
        command.args(options);
        for word in &self.line {
            command.args(if word == OBJECTS {
                &inputs
            } else {
                std::slice::from_ref(word)
            });
        }
        let messages = String::from_utf8_lossy(&run(&mut command)?.stderr).into_owned();
        Ok((fs::read(self.folder.join(OUTPUT))?, messages))
    }

    /// What the last output prints, if it ends within the time.
    pub fn execute(&self, seconds: &str) -> Result<Vec<u8>> {
        // A library has `main` too, so its program needs no code.
        if self.is_library && !self.folder.join("loader").exists() {
            run(self.command("clang-22").args([OUTPUT, "-o", "loader"]))?;
        }
        let program = if self.is_library { "./loader" } else { OUTPUT };
        Ok(run(self.command("timeout").args([seconds, program]))?.stdout)
    }
}

fn linker_line(driver: &str, kind: &str, folder: &Path) -> Result<Vec<String>> {
    let output = run(Command::new(driver)
        .args(["-###", kind, "-o", OUTPUT, "-Xlinker", OBJECTS])
        .current_dir(folder))?;
    let text = String::from_utf8(output.stderr)?;
    let words = text.lines().last().and_then(shlex::split);
    Ok(words.context("clang printed no command")?.split_off(1))
}
