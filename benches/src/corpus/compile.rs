//! Compiling a set of sources, each only if its stamp is out of date.

use super::program::{Program, Unit};
use crate::command::run;
use anyhow::{Context, Result};
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

/// One set of flags, and the folder that takes its objects.
pub(super) struct Compilation<'a> {
    pub program: Program,
    pub compiler: PathBuf,
    /// The folder of the library's sources.
    pub root: &'a Path,
    pub folder: PathBuf,
    pub flags: Vec<OsString>,
    /// Stands for the inputs that no command line shows, such as a profile's contents.
    pub hidden_inputs: String,
}

impl Compilation<'_> {
    /// Brings the objects of `units` up to date, and returns their paths.
    pub fn compile(&self, units: &[Unit]) -> Result<Vec<PathBuf>> {
        fs::create_dir_all(&self.folder)
            .with_context(|| format!("cannot create {}", self.folder.display()))?;
        // Tests in other processes may want the same objects.
        let lock = File::create(self.folder.join("lock"))?;
        lock.lock()?;

        let mut stale = Vec::new();
        for unit in units {
            let (object, stamp) = (self.object(unit), self.stamp(unit)?);
            let recorded = fs::read_to_string(object.with_extension("stamp"));
            if !object.exists() || !recorded.is_ok_and(|recorded| recorded == stamp) {
                stale.push((unit, stamp));
            }
        }
        if !stale.is_empty() {
            eprintln!(
                "compiling {} files into {}",
                stale.len(),
                self.folder.display()
            );
        }
        let headers: BTreeSet<_> = stale
            .iter()
            .filter_map(|(unit, _)| unit.prefix_header)
            .collect();
        headers
            .par_iter()
            .try_for_each(|header| self.precompile(header))?;
        stale
            .iter()
            .par_bridge()
            .try_for_each(|(unit, stamp)| -> Result<()> {
                run(&mut self.command(unit))?;
                Ok(fs::write(self.object(unit).with_extension("stamp"), stamp)?)
            })?;
        for header in headers {
            fs::remove_file(self.precompiled(header))?;
        }
        Ok(units.iter().map(|unit| self.object(unit)).collect())
    }

    /// Source names repeat between a library's folders, so the object's name has the folder too.
    fn object(&self, unit: &Unit) -> PathBuf {
        let folder = unit
            .source
            .parent()
            .and_then(Path::file_name)
            .unwrap_or_default();
        let stem = unit.source.file_stem().unwrap_or_default();
        self.folder
            .join(format!("{}-{}.o", folder.display(), stem.display()))
    }

    fn precompiled(&self, header: &str) -> PathBuf {
        self.folder
            .join(header.replace('/', "-"))
            .with_extension("pch")
    }

    fn compiler(&self) -> Command {
        let mut command = Command::new(&self.compiler);
        command.current_dir(self.root).args(["-w", "-DNDEBUG"]);
        command.args(self.program.flags()).args(&self.flags);
        command
    }

    fn precompile(&self, header: &str) -> Result<()> {
        let mut command = self.compiler();
        command.args(["-fpch-instantiate-templates", "-xc++-header", header, "-o"]);
        run(command.arg(self.precompiled(header))).map(drop)
    }

    fn command(&self, unit: &Unit) -> Command {
        let mut command = self.compiler();
        if let Some(header) = unit.prefix_header {
            command.arg("-include-pch").arg(self.precompiled(header));
        }
        command
            .arg("-c")
            .arg(&unit.source)
            .arg("-o")
            .arg(self.object(unit));
        command
    }

    /// A library's headers are left out: they are pinned, and the command's folder has their version.
    fn stamp(&self, unit: &Unit) -> Result<String> {
        let mut source = hash_file(&self.root.join(&unit.source))?.to_string();
        let is_driver = unit.source.is_absolute();
        if is_driver {
            source += &hash_file(&unit.source.with_file_name("checksum.h"))?.to_hex();
        }
        Ok(format!(
            "{:?}\n{source}\n{}\n",
            self.command(unit),
            self.hidden_inputs
        ))
    }
}

/// Hashes a file without holding it in memory.
pub fn hash_file(path: &Path) -> Result<blake3::Hash> {
    let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(blake3::Hasher::new().update_reader(file)?.finalize())
}
