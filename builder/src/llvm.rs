//! Finding the headers and the shared library of one version of LLVM.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use ingot_engines::LlvmVersion;

const DOWNLOAD_SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/download-packages.sh");

/// The directory of LLVM's headers. Where the system has none, but Rust brings the library, they
/// are downloaded to `download_directory`.
pub fn find_headers(version: &LlvmVersion, download_directory: &Path) -> Result<PathBuf> {
    let major = version.major;
    let has_headers = |directory: &PathBuf| directory.join("llvm/LTO/LTO.h").exists();
    if let Some(directory) = query_llvm_config(major, "--includedir").filter(has_headers) {
        return Ok(directory);
    }
    let root = download_directory.join(format!("llvm-{major}-headers"));
    let directory = root.join(format!("usr/lib/llvm-{major}/include"));
    if !has_headers(&directory) && find_rust_library(version).is_some() {
        Command::new(DOWNLOAD_SCRIPT)
            .arg(&root)
            .arg(format!("llvm-{major}-dev"))
            .env("ONLY", "*/include/*")
            .stdout(std::io::stderr())
            .status()
            .with_context(|| format!("cannot run {DOWNLOAD_SCRIPT}"))?;
    }
    ensure!(has_headers(&directory), describe_missing("headers", major));
    Ok(directory)
}

/// The real path of the fastest libLLVM of this version.
pub fn find_library(version: &LlvmVersion) -> Result<PathBuf> {
    let major = version.major;
    let find_system_library = || {
        let directory = query_llvm_config(major, "--libdir")?;
        fs::canonicalize(directory.join(format!("libLLVM-{major}.so"))).ok()
    };
    find_rust_library(version)
        .or_else(find_system_library)
        .with_context(|| describe_missing("shared library", major))
}

fn describe_missing(part: &str, major: u32) -> String {
    format!(
        "cannot find the {part} of LLVM {major}; run `sudo apt-get install llvm-{major}-dev`, \
         set LLVM_CONFIG to its llvm-config, or set ENGINES to the other versions"
    )
}

fn find_rust_library(version: &LlvmVersion) -> Option<PathBuf> {
    let rustc = env::var_os("RUSTC").unwrap_or("rustc".into());
    let sysroot = read_output(Command::new(rustc).args(["--print", "sysroot"]))?;
    let prefix = format!("libLLVM.so.{}.", version.major);
    let mut entries = fs::read_dir(sysroot.join("lib")).ok()?.flatten();
    let entry = entries.find(|entry| entry.file_name().as_bytes().starts_with(prefix.as_bytes()));
    fs::canonicalize(entry.filter(|_| version.prefers_rust_library)?.path()).ok()
}

/// Asks `$LLVM_CONFIG` if that is of this version, and otherwise Debian's `llvm-config-MAJOR`.
fn query_llvm_config(major: u32, flag: &str) -> Option<PathBuf> {
    let has_version = |program: &OsString| {
        let version = read_output(Command::new(program).arg("--version"));
        version.is_some_and(|version| version.to_string_lossy().starts_with(&format!("{major}.")))
    };
    let program = env::var_os("LLVM_CONFIG").filter(has_version);
    let program = program.unwrap_or(format!("llvm-config-{major}").into());
    read_output(Command::new(program).arg(flag))
}

fn read_output(command: &mut Command) -> Option<PathBuf> {
    let output = command.stderr(Stdio::null()).output().ok()?;
    let text = OsString::from_vec(output.stdout.trim_ascii_end().to_vec());
    output.status.success().then(|| text.into())
}
