//! Building `libingot.so` and the engines beside it.

use std::os::unix::fs::symlink;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use ingot_engines::{ENGINE_FILE, Engine, find_version};

use crate::find_library;

/// The major versions to build engines for, separated by spaces. By default, all.
const ENGINES_VARIABLE: &str = "ENGINES";

/// Builds in `target_directory`, and returns the directory of `libingot.so`.
pub fn build_plugin(target_directory: &Path) -> Result<PathBuf> {
    let target_directory = path::absolute(target_directory)?;
    let output_directory = target_directory.join("release");
    let selected = read_selection()?;
    run_cargo(&target_directory, &["--package=ingot-loader"])?;
    for engine in Engine::list_all(&output_directory) {
        let major = engine.version.major;
        if engine.directory.exists() {
            fs::remove_dir_all(&engine.directory)?;
        }
        if !(selected.is_empty() || selected.contains(&major)) {
            continue;
        }
        let library = find_library(engine.version)?;
        let features = format!("--features=llvm{major},unlinked-llvm");
        let arguments = ["--package=ingot-plugin", "--no-default-features", &features];
        run_cargo(&target_directory, &arguments)?;
        fs::create_dir(&engine.directory)?;
        fs::copy(output_directory.join(ENGINE_FILE), engine.get_engine_path())?;
        symlink(library, engine.get_library_path())?;
    }
    Ok(output_directory)
}

fn read_selection() -> Result<Vec<u32>> {
    let parse = |word: &str| {
        let version = word.parse().ok().and_then(find_version);
        let version = version.with_context(|| {
            format!("{ENGINES_VARIABLE} names LLVM {word}, which Ingot does not support")
        })?;
        Ok(version.major)
    };
    let words = env::var(ENGINES_VARIABLE).unwrap_or_default();
    words.split_whitespace().map(parse).collect()
}

fn run_cargo(target_directory: &Path, arguments: &[&str]) -> Result<()> {
    let status = Command::new(env!("CARGO"))
        .args(["build", "--release", "--locked"])
        .args(arguments)
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .env("CARGO_TARGET_DIR", target_directory)
        // Under `cargo install`, the outer build holds the lock on its own directories.
        .env("CARGO_BUILD_BUILD_DIR", target_directory)
        .status()
        .context("cannot run Cargo")?;
    ensure!(status.success(), "the plugin did not build; see above");
    Ok(())
}
