//! Facts about a linked program.

use anyhow::{Context, Result};
use ingot_bench::command::run;
use ingot_bench::corpus::hash_file;
use object::{Object, ObjectSection, ReadCache};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Executable {
    pub path: PathBuf,
    pub hash: blake3::Hash,
    pub text_hash: blake3::Hash,
    pub text_size: usize,
    pub debug_size: u64,
    pub names_ingot: bool,
    pub has_edit: bool,
}

impl Executable {
    pub fn read(path: &Path) -> Result<Self> {
        let hash = hash_file(path)?;
        let data = ReadCache::new(File::open(path)?);
        let file = object::File::parse(&data)
            .with_context(|| format!("cannot parse {}", path.display()))?;
        let contents = |name| {
            let section = file.section_by_name(name);
            anyhow::Ok(
                section
                    .with_context(|| format!("{} has no {name}", path.display()))?
                    .data()?,
            )
        };
        let holds = |name, text: &str| {
            anyhow::Ok(
                contents(name)?
                    .windows(text.len())
                    .any(|bytes| bytes == text.as_bytes()),
            )
        };
        let text = contents(".text")?;
        let debug = file
            .sections()
            .filter(|section| section.name().is_ok_and(|name| name.starts_with(".debug_")));
        Ok(Self {
            path: path.to_owned(),
            hash,
            text_hash: blake3::hash(text),
            text_size: text.len(),
            debug_size: debug.map(|section| section.size()).sum(),
            names_ingot: holds(".comment", "Ingot ")?,
            has_edit: holds(".rodata", ingot_bench::corpus::EDIT_MARKER)?,
        })
    }

    /// The instructions that the workload executes. Counts are kept in `store`.
    pub fn instructions(&self, store: &Path) -> Result<f64> {
        let kept = store.join(format!("{}.cachegrind", self.hash));
        if !kept.exists() {
            let scratch = tempfile::tempdir_in(store)?;
            // Valgrind before 3.20 gives up on clang's DWARF 5.
            run(Command::new("llvm-strip-22")
                .arg(&self.path)
                .arg("-o")
                .arg(scratch.path().join("x")))?;
            // The loader's work grows with the program's name and environment.
            run(Command::new("valgrind")
                .args([
                    "--tool=cachegrind",
                    "--cache-sim=no",
                    "--cachegrind-out-file=counts",
                    "./x",
                ])
                .current_dir(&scratch)
                .env_clear()
                .envs(std::env::var_os("PATH").map(|path| ("PATH", path))))?;
            fs::rename(scratch.path().join("counts"), &kept)?;
        }
        let counts = fs::read_to_string(&kept)?;
        let total = counts
            .lines()
            .find_map(|line| line.strip_prefix("summary:")?.trim().parse().ok());
        total.with_context(|| format!("{} has no total; delete it", kept.display()))
    }

    /// The differential test. It runs apart, so that this process stays small.
    pub fn compare_with(&self, expected: &Self, strictness: &str) -> Result<()> {
        let program = std::env::current_exe()?.with_file_name("ingot-compare");
        run(Command::new(program)
            .arg(strictness)
            .args([&self.path, &expected.path]))
        .map(drop)
    }

    pub fn verify_debug_info(&self) -> Result<()> {
        run(Command::new("llvm-dwarfdump-22")
            .args(["--verify", "--quiet"])
            .arg(&self.path))
        .map(drop)
    }
}
