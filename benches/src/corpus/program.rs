//! The programs: which sources each has, and how they are compiled.

use crate::command::run;
use anyhow::{Context, Result};
use clap::ValueEnum;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fmt, fs};

/// A library with a small driver, which takes no arguments and prints a fixed text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum)]
pub enum Program {
    /// Many small C files.
    Lua,
    /// C files with large functions.
    Zstd,
    /// One huge C file.
    Sqlite,
    /// About two hundred C++ files.
    SpirvTools,
    /// A Rust crate. Only LLVM 23 reads its bitcode.
    RegexSyntax,
    /// Ten lines and no library: the fixed cost of a link.
    Tiny,
}

/// One source file.
pub(super) struct Unit {
    /// Relative to the crate that carries the library, or absolute for a driver.
    pub source: PathBuf,
    /// The header to precompile for it, which makes C++ three times as quick to compile.
    pub prefix_header: Option<&'static str>,
}

/// Files in SPIRV-Tools' folders that its own build leaves out of the library.
const NOT_IN_LIBRARY: [&str; 4] = ["mimalloc", "pch_source", "pch_source_opt", "timer"];

impl Program {
    /// Every program but the ten-line one.
    pub const REAL: [Self; 5] = [
        Self::Lua,
        Self::Zstd,
        Self::Sqlite,
        Self::SpirvTools,
        Self::RegexSyntax,
    ];

    /// What the program must print.
    pub fn expected_output(self) -> &'static str {
        match self {
            Self::Lua => include_str!("../../programs/lua.out"),
            Self::Zstd => include_str!("../../programs/zstd.out"),
            Self::Sqlite => include_str!("../../programs/sqlite.out"),
            Self::SpirvTools => include_str!("../../programs/spirv-tools.out"),
            Self::RegexSyntax => include_str!("../../programs/regex-syntax.out"),
            Self::Tiny => include_str!("../../programs/tiny.out"),
        }
    }

    /// The package whose folder the compiler runs in.
    pub(super) fn carrier(self) -> &'static str {
        match self {
            Self::Lua => "lua-src",
            Self::Zstd => "zstd-sys",
            Self::Sqlite => "libsqlite3-sys",
            Self::SpirvTools => "spirv-tools-sys",
            Self::RegexSyntax => "regex-syntax",
            Self::Tiny => env!("CARGO_PKG_NAME"),
        }
    }

    /// The clang of LLVM `llvm_major` that compiles and links it.
    pub fn find_compiler(self, llvm_major: u32) -> Result<PathBuf> {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/llvm-tools.sh");
        let prefix = run(Command::new(script).arg(llvm_major.to_string()))?.stdout;
        let name = if self.is_cxx() {
            "bin/clang++"
        } else {
            "bin/clang"
        };
        Ok(Path::new(OsStr::from_bytes(prefix.trim_ascii_end())).join(name))
    }

    /// Whether rustc compiles it.
    pub fn is_rust(self) -> bool {
        self == Self::RegexSyntax
    }

    fn is_cxx(self) -> bool {
        self == Self::SpirvTools
    }

    pub(super) fn flags(self) -> &'static [&'static str] {
        match self {
            // Lua seeds its hashes and its sort from the clock, which would move instruction counts.
            Self::Lua => &[
                "-Ilua-5.4.9",
                "-DLUA_USE_POSIX",
                "-Dluai_makeseed(L)=0",
                "-Dl_randomizePivot()=0",
            ],
            Self::Zstd => &["-Izstd/lib", "-DZSTD_DISABLE_ASM"],
            Self::Sqlite => &["-Isqlite3", "-DSQLITE_OMIT_LOAD_EXTENSION"],
            Self::SpirvTools => &[
                "-std=c++17",
                "-fno-exceptions",
                "-fno-rtti",
                "-DSPIRV_LINUX",
                "-Ispirv-tools",
                "-Ispirv-tools/include",
                "-Igenerated",
                "-Ispirv-headers/include",
                "-Ispirv-headers/include/spirv/unified1",
            ],
            Self::RegexSyntax | Self::Tiny => &[],
        }
    }

    fn folders(self) -> &'static [(&'static str, Option<&'static str>)] {
        const VALIDATOR: Option<&str> = Some("spirv-tools/source/val/validation_state.h");
        match self {
            Self::Lua => &[("lua-5.4.9", None)],
            Self::Zstd => &[
                ("zstd/lib/common", None),
                ("zstd/lib/compress", None),
                ("zstd/lib/decompress", None),
            ],
            Self::Sqlite | Self::RegexSyntax | Self::Tiny => &[],
            Self::SpirvTools => &[
                ("spirv-tools/source", VALIDATOR),
                ("spirv-tools/source/util", VALIDATOR),
                ("spirv-tools/source/val", VALIDATOR),
                (
                    "spirv-tools/source/opt",
                    Some("spirv-tools/source/opt/pass.h"),
                ),
            ],
        }
    }

    /// The driver, then the library's sources under `root`, in link order.
    pub(super) fn units(self, root: &Path) -> Result<Vec<Unit>> {
        let extension = if self.is_cxx() { "cpp" } else { "c" };
        let plain = |source| Unit {
            source,
            prefix_header: None,
        };
        let drivers = Path::new(env!("CARGO_MANIFEST_DIR")).join("programs");
        let mut units = vec![plain(drivers.join(format!("{self}_main.{extension}")))];
        if self == Self::Sqlite {
            units.push(plain("sqlite3/sqlite3.c".into()));
        }
        for &(folder, prefix_header) in self.folders() {
            let mut sources = fs::read_dir(root.join(folder))
                .with_context(|| format!("cannot list {folder} in {}", root.display()))?
                .map(|entry| Ok(Path::new(folder).join(entry?.file_name())))
                .collect::<Result<Vec<_>>>()?;
            sources.retain(|source| {
                source.extension() == Some(extension.as_ref())
                    && !NOT_IN_LIBRARY
                        .iter()
                        .any(|name| source.file_stem() == Some(name.as_ref()))
            });
            sources.sort();
            units.extend(sources.into_iter().map(|source| Unit {
                source,
                prefix_header,
            }));
        }
        Ok(units)
    }
}

impl fmt::Display for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Lua => "lua",
            Self::Zstd => "zstd",
            Self::Sqlite => "sqlite",
            Self::SpirvTools => "spirv-tools",
            Self::RegexSyntax => "regex-syntax",
            Self::Tiny => "tiny",
        })
    }
}
