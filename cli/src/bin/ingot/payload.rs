//! The loader and the engines that `ingot setup` installs.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use object::{Object, ObjectSymbol};

/// A major version of LLVM, the engine for it, and the libLLVM that the engine was built beside.
type BundledEngine = (u32, &'static [u8], &'static str);

/// The loader and the engines, if this program was built by `cargo install`; see build.rs.
static BUNDLE: Option<(&[u8], &[BundledEngine])> = include!(concat!(env!("OUT_DIR"), "/bundle.rs"));

pub struct Payload {
    /// The contents of `libingot.so`.
    pub loader: Vec<u8>,
    pub engines: Vec<EnginePayload>,
}

pub struct EnginePayload {
    pub major: u32,
    pub contents: Vec<u8>,
    /// The real path of its libLLVM, unless it contains LLVM.
    pub library: Option<PathBuf>,
}

impl Payload {
    /// What this program carries.
    pub fn from_bundle() -> Option<Self> {
        let (loader, engines) = BUNDLE?;
        let copy = |&(major, contents, library): &BundledEngine| EnginePayload {
            major,
            contents: contents.to_vec(),
            library: Some(library.into()),
        };
        Some(Self {
            loader: loader.to_vec(),
            engines: engines.iter().map(copy).collect(),
        })
    }

    /// The loader at `plugin`, and the engines beside it.
    pub fn read(plugin: &Path) -> Result<Self> {
        let read =
            |path: &Path| fs::read(path).with_context(|| format!("cannot read {}", path.display()));
        let loader = read(plugin)?;
        let is_plugin = object::File::parse(&*loader).is_ok_and(|file| {
            file.dynamic_symbols()
                .any(|symbol| symbol.name() == Ok("onload"))
        });
        let remedy = "pass the libingot.so that `make` builds";
        ensure!(
            is_plugin,
            "{}: not a linker plugin; {remedy}",
            plugin.display()
        );
        let mut engines = Vec::new();
        for engine in ingot_engines::find_installed(&plugin.canonicalize()?.with_file_name("")) {
            engines.push(EnginePayload {
                major: engine.version.major,
                contents: read(&engine.get_engine_path())?,
                library: engine.get_library_path().canonicalize().ok(),
            });
        }
        ensure!(
            !engines.is_empty(),
            "{}: no engine is beside it; {remedy}",
            plugin.display()
        );
        Ok(Self { loader, engines })
    }

    /// Whether both have the same loader and engines.
    pub fn is_same_build(&self, other: &Self) -> bool {
        let [contents, other_contents] =
            [self, other].map(|payload| payload.engines.iter().map(|engine| &engine.contents));
        self.loader == other.loader && contents.eq(other_contents)
    }
}
