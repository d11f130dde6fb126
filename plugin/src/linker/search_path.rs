//! Finding files as the linker does, in the directories of `-L` and `SEARCH_DIR`.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use ingot_lto::os;

#[derive(Default)]
pub struct SearchPath {
    pub sysroot: PathBuf,
    directories: Vec<PathBuf>,
    /// The linker's own directories, which are searched last.
    pub default_directories: &'static [&'static str],
}

impl SearchPath {
    pub fn add_directory(&mut self, directory: &OsStr) {
        self.directories.push(self.expand_sysroot(directory));
    }

    /// Replaces a leading `=` or `$SYSROOT` by the sysroot.
    fn expand_sysroot(&self, name: &OsStr) -> PathBuf {
        let mut prefixes = ["=", "$SYSROOT"].into_iter();
        match prefixes.find_map(|prefix| name.as_bytes().strip_prefix(prefix.as_bytes())) {
            Some(rest) => os::with_suffix(&self.sysroot, OsStr::from_bytes(rest)),
            None => name.into(),
        }
    }

    fn directories(&self) -> impl Iterator<Item = PathBuf> {
        let defaults = self.default_directories.iter();
        let defaults = defaults.map(|directory| os::with_suffix(&self.sysroot, directory));
        self.directories.iter().cloned().chain(defaults)
    }

    /// The file that `-lNAME` means.
    pub fn find_library(&self, name: &OsStr, only_static: bool) -> Option<PathBuf> {
        let suffixes = if only_static {
            &[".a"][..]
        } else {
            &[".so", ".a"]
        };
        let file_names: Vec<OsString> = match name.as_bytes().strip_prefix(b":") {
            Some(exact) => vec![OsStr::from_bytes(exact).into()],
            None => suffixes
                .iter()
                .map(|suffix| {
                    [OsStr::new("lib"), name, suffix.as_ref()]
                        .into_iter()
                        .collect()
                })
                .collect(),
        };
        self.directories()
            .flat_map(|directory| file_names.iter().map(move |name| directory.join(name)))
            .find(|path| path.is_file())
    }

    /// A file in the current directory, or else on the search path.
    pub fn find_file(&self, name: &OsStr) -> Option<PathBuf> {
        let searched = self.directories().map(|directory| directory.join(name));
        [self.expand_sysroot(name)]
            .into_iter()
            .chain(searched)
            .find(|path| path.is_file())
    }

    /// A file that `INPUT` or `GROUP` names in `script`. A relative name may be beside the script,
    /// and an absolute name is under the sysroot if the script is.
    pub fn find_script_input(&self, name: &OsStr, script: &Path) -> Option<PathBuf> {
        let preferred = if Path::new(name).is_relative() {
            Some(script.with_file_name(name))
        } else {
            script
                .starts_with(&self.sysroot)
                .then(|| os::with_suffix(&self.sysroot, name))
        };
        preferred
            .filter(|path| path.is_file())
            .or_else(|| self.find_file(name))
    }
}
