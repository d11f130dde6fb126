//! Choosing the real linker that the wrapper runs.

use std::env;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};

use crate::installation::WRAPPER;
use crate::target::Target;

/// The variable that names the linker to run, whatever the wrapper is called.
pub const LINKER_VARIABLE: &str = "INGOT_LINKER";

/// A linker that can host the plugin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavor {
    /// GNU gold.
    Gold,
    /// GNU ld.
    Bfd,
    /// mold.
    Mold,
}

impl Flavor {
    /// Every flavor.
    pub const ALL: [Self; 3] = [Self::Gold, Self::Bfd, Self::Mold];

    /// The name in `ld.NAME` and `ld.ingot-NAME`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gold => "gold",
            Self::Bfd => "bfd",
            Self::Mold => "mold",
        }
    }

    fn of_program(program: &Path) -> Option<Self> {
        let name = program.file_name()?.as_bytes();
        Self::ALL
            .into_iter()
            .find(|flavor| name.ends_with(flavor.name().as_bytes()))
    }

    /// Looks for this linker, preferring a cross linker for `target`.
    pub fn find(self, target: &Target) -> Option<PathBuf> {
        find_candidates(target, &[&format!("ld.{}", self.name())]).next()
    }
}

/// A linker on this machine.
pub struct Linker {
    /// The program.
    pub path: PathBuf,
    /// Which linker it is, if its name tells.
    pub flavor: Option<Flavor>,
}

impl Linker {
    /// The linker for a wrapper that was started as `wrapper_name`.
    pub fn choose(wrapper_name: &Path, target: &Target) -> Result<Self> {
        let path = match env::var_os(LINKER_VARIABLE).filter(|name| !name.is_empty()) {
            Some(name) => find_real_linker(&name).ok_or_else(|| {
                anyhow!(
                    "{}: no such linker; set {LINKER_VARIABLE} to gold, GNU ld or mold itself, or unset it",
                    name.display()
                )
            })?,
            None => match Flavor::of_program(wrapper_name) {
                Some(flavor) => flavor.find(target).ok_or_else(|| {
                    anyhow!(
                        "ld.{} is not on PATH; install it, or choose another linker with -fuse-ld=ingot",
                        flavor.name()
                    )
                })?,
                // lld ignores plugins, so where it is the default linker GNU ld takes its place.
                None => find_candidates(target, &["ld", "ld.bfd"])
                    .find(|path| !is_lld(path))
                    .ok_or_else(|| anyhow!("no ld that loads plugins is on PATH; install binutils"))?,
            },
        };
        let flavor =
            Flavor::of_program(&path).or_else(|| Flavor::of_program(&path.canonicalize().ok()?));
        Ok(Self { path, flavor })
    }
}

/// The linkers that have one of `names`: those with the prefix of a triple first.
fn find_candidates(target: &Target, names: &[&str]) -> impl Iterator<Item = PathBuf> {
    let prefixes = target.triples.iter().map(|triple| format!("{triple}-"));
    prefixes
        .chain([String::new()])
        .flat_map(move |prefix| names.iter().map(move |name| format!("{prefix}{name}")))
        .filter_map(find_real_linker)
}

fn is_lld(path: &Path) -> bool {
    path.canonicalize()
        .is_ok_and(|target| target.ends_with("lld") || target.ends_with("ld.lld"))
}

/// Searches `COMPILER_PATH` and then `PATH`, as compilers do. A wrapper may be there under a real
/// linker's name, and running it would never end.
fn find_real_linker(name: impl AsRef<OsStr>) -> Option<PathBuf> {
    let search_paths = ["COMPILER_PATH", "PATH"]
        .into_iter()
        .filter_map(env::var_os);
    let search_path = search_paths.collect::<Vec<_>>().join(OsStr::new(":"));
    which::which_in_all(name, Some(search_path), ".")
        .ok()?
        .find(|candidate| {
            candidate
                .canonicalize()
                .is_ok_and(|target| !target.ends_with(WRAPPER))
        })
}
