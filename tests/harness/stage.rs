//! A temporary installation of the built product, and the environment that cases see.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use once_cell::sync::OnceCell;
use tempfile::TempDir;

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Prefixes of the variables through which the caller's build would reach into a case.
const HIDDEN_VARIABLES: [&str; 14] = [
    "CARGO_BUILD_",
    "CARGO_MAKEFLAGS",
    "CARGO_PROFILE_",
    "CARGO_TARGET_",
    "CFLAGS",
    "CXXFLAGS",
    "DESTDIR",
    "INGOT_",
    "LDFLAGS",
    "MAKE",
    "MFLAGS",
    "OUT_DIR",
    "PREFIX",
    "RUSTFLAGS",
];

pub struct Stage {
    prefix: TempDir,
    target_dir: &'static Path,
    /// The major version of each engine that was built, and the prefix of LLVM's tools for it.
    pub llvm_dirs: BTreeMap<u32, PathBuf>,
    latest_linkers: OnceCell<PathBuf>,
}

impl Stage {
    pub fn new() -> Result<Self> {
        let target_dir = Path::new(env!("CARGO_TARGET_TMPDIR")).parent();
        let target_dir = target_dir.context("no target directory")?;
        let mut llvm_dirs = BTreeMap::new();
        for engine in ingot_engines::find_installed(&target_dir.join("release")) {
            let major = engine.version.major;
            let script = Path::new(ROOT).join("scripts/llvm-tools.sh");
            let output = output_of(Command::new(script).arg(major.to_string()))?;
            llvm_dirs.insert(
                major,
                OsString::from_vec(output.trim_ascii_end().into()).into(),
            );
        }
        ensure!(
            !llvm_dirs.is_empty(),
            "no engine is built; run `make cases`"
        );
        Ok(Self {
            prefix: TempDir::with_prefix("ingot-stage-")?,
            target_dir,
            llvm_dirs,
            latest_linkers: OnceCell::new(),
        })
    }

    /// Installs the product that the Makefile has built.
    pub fn install(&self) -> Result<()> {
        let built = self.target_dir.join("release");
        output_of(
            Command::new(Path::new(ROOT).join("scripts/install.sh")).args([
                self.prefix.path(),
                &built,
                &built.join("libingot.so"),
            ]),
        )?;
        Ok(())
    }

    /// The directory of the newest `ld.bfd` and `ld.mold`.
    pub fn install_latest_linkers(&self) -> Result<&PathBuf> {
        self.latest_linkers.get_or_try_init(|| {
            let mut command = Command::new(Path::new(ROOT).join("scripts/latest-linkers.sh"));
            let output = output_of(command.env("CARGO_TARGET_DIR", self.target_dir))?;
            Ok(OsString::from_vec(output.trim_ascii_end().into()).into())
        })
    }

    pub fn set_environment(&self, command: &mut Command, llvm_major: u32) -> Result<()> {
        for (name, _) in env::vars_os() {
            let text = name.to_string_lossy();
            if HIDDEN_VARIABLES.iter().any(|start| text.starts_with(start)) {
                command.env_remove(&name);
            }
        }
        let (prefix, tests) = (self.prefix.path(), Path::new(ROOT).join("tests"));
        let llvm_dir = &self.llvm_dirs[&llvm_major];
        for (major, directory) in &self.llvm_dirs {
            command.env(format!("LLVM_{major}_DIR"), directory);
        }
        let inherited_path = env::var_os("PATH").unwrap_or_default();
        let path = [prefix, &tests, llvm_dir]
            .map(|dir| dir.join("bin"))
            .into_iter()
            .chain(env::split_paths(&inherited_path));
        command
            .env("PATH", env::join_paths(path)?)
            .envs([("CC", "clang"), ("CXX", "clang++"), ("AR", "llvm-ar")])
            .envs([("LC_ALL", "C"), ("ROOT", ROOT)])
            .env("VERSION", env!("CARGO_PKG_VERSION"))
            .env("TESTS", tests)
            .env("TARGET_DIR", self.target_dir)
            .env("STAGE", prefix)
            .env("INGOT", prefix.join("bin/ingot"))
            .env("PLUGIN", prefix.join("lib/ingot/libingot.so"))
            .env("LLVM_MAJOR", llvm_major.to_string())
            .env("LLVM_DIR", llvm_dir)
            .env("LLVMGOLD", llvm_dir.join("lib/LLVMgold.so"));
        Ok(())
    }
}

fn output_of(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot run {command:?}; try `make deps`"))?;
    ensure!(output.status.success(), "{command:?} failed");
    Ok(output.stdout)
}
