//! Real programs as bitcode objects, compiled on demand and kept under `target/corpus`.
//!
//! Each `<program>/<variant>/` folder has a `link.rsp`, so that
//! `clang++-22 -O2 -flto @link.rsp -o x` links it by hand.

mod compile;
mod edit;
mod program;
mod rust;
mod variant;

pub use compile::hash_file;
pub use edit::{EDIT_MARKER, Edit};
pub use program::Program;
pub use variant::{Level, Mode, Variant};

use crate::command::run;
use anyhow::{Context, Result, ensure};
use compile::Compilation;
use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The sources of all programs, and the folder that keeps their objects.
pub struct Corpus {
    folder: PathBuf,
    packages: HashMap<String, PathBuf>,
}

/// A program, ready to link with its [compiler](Program::find_compiler).
#[derive(Clone, Debug)]
pub struct Build {
    /// The program.
    pub program: Program,
    /// How it was compiled.
    pub variant: Variant,
    /// Its objects, in link order.
    pub objects: Vec<PathBuf>,
    /// A response file that lists them.
    pub response_file: PathBuf,
}

impl Corpus {
    /// Has Cargo fetch the sources. Objects go to `folder`, or to the workspace's `target/corpus`.
    pub fn open(folder: Option<&Path>) -> Result<Self> {
        let output = run(Command::new(env!("CARGO"))
            .args(["metadata", "--format-version=1"])
            .current_dir(env!("CARGO_MANIFEST_DIR")))?;
        let metadata: serde_json::Value = serde_json::from_slice(&output.stdout)?;
        let packages = metadata["packages"].as_array().into_iter().flatten();
        let packages = packages.filter_map(|package| {
            let root = Path::new(package["manifest_path"].as_str()?).parent()?;
            Some((package["name"].as_str()?.to_owned(), root.to_owned()))
        });
        let workspace = metadata["workspace_root"]
            .as_str()
            .context("Cargo names no workspace")?;
        let default = Path::new(workspace).join("target/corpus");
        Ok(Self {
            folder: std::path::absolute(folder.unwrap_or(&default))?,
            packages: packages.collect(),
        })
    }

    /// The folder that keeps the objects.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Compiles what is missing or out of date of one variant.
    pub fn build(&self, program: Program, variant: Variant) -> Result<Build> {
        let compilation = self.variant_compilation(program, variant)?;
        let objects = if program.is_rust() {
            let (root, output_directory) = (compilation.root, &compilation.folder);
            vec![rust::compile_archive(
                program,
                variant.mode,
                root,
                output_directory,
            )?]
        } else {
            compilation.compile(&program.units(compilation.root)?)?
        };
        Build::list(program, variant, objects, &compilation.folder)
    }

    fn variant_compilation(&self, program: Program, variant: Variant) -> Result<Compilation<'_>> {
        let mut compilation = self.compilation(
            program,
            variant.llvm_major,
            &variant.to_string(),
            &variant.flags(),
        )?;
        if variant.level == Level::Pgo {
            let profile = self.profile(program)?;
            compilation.hidden_inputs = hash_file(&profile)?.to_string();
            let mut flag = OsString::from("-fprofile-use=");
            flag.push(profile);
            compilation.flags.push(flag);
        }
        Ok(compilation)
    }

    fn compilation(
        &self,
        program: Program,
        llvm_major: u32,
        name: &str,
        flags: &[&str],
    ) -> Result<Compilation<'_>> {
        let carrier = program.carrier();
        let root = self.packages.get(carrier);
        Ok(Compilation {
            program,
            compiler: program.find_compiler(llvm_major)?,
            root: root.with_context(|| format!("Cargo did not fetch {carrier}"))?,
            folder: self.folder.join(program.to_string()).join(name),
            flags: flags.iter().map(OsString::from).collect(),
            hidden_inputs: String::new(),
        })
    }

    /// Profiles the workload on a build without LTO. Both modes use the one profile.
    fn profile(&self, program: Program) -> Result<PathBuf> {
        let flags = ["-O2", "-fprofile-generate"];
        let compilation =
            self.compilation(program, Variant::FULL.llvm_major, "instrumented", &flags)?;
        let objects = compilation.compile(&program.units(compilation.root)?)?;
        let mut identity = blake3::Hasher::new();
        for object in &objects {
            identity.update(hash_file(object)?.as_bytes());
        }
        let profile = compilation
            .folder
            .join(format!("{}.profdata", identity.finalize()));
        if !profile.exists() {
            let scratch = tempfile::tempdir_in(&compilation.folder)?;
            let [executable, raw, merged] =
                ["x", "raw", "merged"].map(|name| scratch.path().join(name));
            run(Command::new(&compilation.compiler)
                .args(flags)
                .args(objects)
                .args(["-lm", "-o"])
                .arg(&executable))?;
            run(Command::new(executable).env("LLVM_PROFILE_FILE", &raw))?;
            run(Command::new("llvm-profdata-22")
                .arg("merge")
                .arg(raw)
                .arg("-o")
                .arg(&merged))?;
            fs::rename(merged, &profile)?;
        }
        Ok(profile)
    }
}

impl Build {
    /// Writes the `link.rsp` of `objects` into `folder`.
    fn list(
        program: Program,
        variant: Variant,
        objects: Vec<PathBuf>,
        folder: &Path,
    ) -> Result<Self> {
        let mut text: Vec<u8> = objects
            .iter()
            .flat_map(|object| response_line(object))
            .collect();
        text.extend(b"-lm\n");
        let response_file = folder.join("link.rsp");
        write_if_changed(&response_file, &text)?;
        Ok(Self {
            program,
            variant,
            objects,
            response_file,
        })
    }
}

impl Program {
    /// Runs `executable` and checks what it prints.
    pub fn check(self, executable: &Path) -> Result<()> {
        let output = run(&mut Command::new(executable))?;
        let (printed, expected) = (
            String::from_utf8_lossy(&output.stdout),
            self.expected_output(),
        );
        ensure!(
            printed == expected,
            "{self} printed\n{printed}instead of\n{expected}"
        );
        Ok(())
    }
}

/// Leaves a file that is already right alone, since another process may be reading it.
fn write_if_changed(path: &Path, contents: &[u8]) -> Result<()> {
    if hash_file(path).ok() != Some(blake3::hash(contents)) {
        fs::write(path, contents).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

fn response_line(path: &Path) -> Vec<u8> {
    let mut line = Vec::new();
    for &byte in path.as_os_str().as_bytes() {
        if byte.is_ascii_whitespace() || b"\\\"'".contains(&byte) {
            line.push(b'\\');
        }
        line.push(byte);
    }
    line.push(b'\n');
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn response_files_escape_odd_paths() {
        assert_eq!(
            response_line(Path::new("/a b/it's.o")),
            b"/a\\ b/it\\'s.o\n"
        );
    }
}
