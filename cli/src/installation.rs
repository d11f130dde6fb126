//! Where the parts of an installation are. Everything is found from the running program, so an
//! installation can be moved.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ingot_engines::Engine;

/// The file name of the plugin.
pub const PLUGIN: &str = "libingot.so";
/// The file name of the program that the `ld.ingot` names link to.
pub const WRAPPER: &str = "ingot-ld";

/// The installation that the running program belongs to.
pub struct Installation {
    bin_dir: PathBuf,
}

impl Installation {
    /// Finds the installation, through any symbolic link that started the program.
    pub fn current() -> Result<Self> {
        let mut bin_dir = env::current_exe().context("cannot find this program; mount /proc")?;
        bin_dir.pop();
        Ok(Self { bin_dir })
    }

    /// The directory of the programs.
    pub fn bin_dir(&self) -> &Path {
        &self.bin_dir
    }

    /// The directory that holds `bin`, `include`, `lib` and `share`.
    pub fn prefix(&self) -> &Path {
        self.bin_dir.parent().unwrap_or(&self.bin_dir)
    }

    /// The directory of the plugin and its other names.
    pub fn plugin_dir(&self) -> PathBuf {
        self.prefix().join("lib/ingot")
    }

    /// The engines that have all their files, oldest first.
    pub fn find_engines(&self) -> Vec<Engine> {
        ingot_engines::find_installed(&self.plugin_dir())
    }

    /// Where the plugin belongs.
    pub fn plugin(&self) -> PathBuf {
        self.plugin_dir().join(PLUGIN)
    }

    /// The plugin, or an error that says how to put it in place.
    pub fn existing_plugin(&self) -> Result<PathBuf> {
        let plugin = self.plugin();
        anyhow::ensure!(
            plugin.is_file(),
            "{}: the plugin is missing; run `ingot setup` after `cargo install`, or install Ingot again",
            plugin.display()
        );
        Ok(plugin)
    }

    /// Whether `program` is this installation's wrapper under any name.
    pub fn is_wrapper(&self, program: &Path) -> bool {
        program
            .canonicalize()
            .is_ok_and(|target| target == self.bin_dir.join(WRAPPER))
    }
}
