//! Choosing among the installed engines.

use std::env;
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::load::{LoadedEngine, find_resident_llvm};
use crate::{Engine, Error, Result, find_installed};

/// An engine that meets newer bitcode sets this to that bitcode's major version, and restarts the
/// linker.
pub const MINIMUM_VARIABLE: &str = "INGOT_MINIMUM_LLVM";

const OPTION: &str = "llvm-version=";

/// What a link asks of its engine.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request {
    /// The value of `llvm-version=`.
    pub exact: Option<u32>,
    /// The newest LLVM that wrote an input.
    pub minimum: u32,
}

impl Request {
    /// Reads `llvm-version=` from plugin options. The last one counts, and an empty one clears it.
    pub fn from_options(options: impl IntoIterator<Item = OsString>) -> Result<Self> {
        let options =
            ingot_args::expand_response_files(options).map_err(|error| Error(error.to_string()))?;
        let mut options = options.iter().map(|option| option.to_string_lossy());
        let option = options.rfind(|option| option.starts_with(OPTION));
        let parse = |option: &str| {
            option[OPTION.len()..].parse().map_err(|_| {
                Error(format!(
                    "bad option '{option}': write the major version of an LLVM"
                ))
            })
        };
        let option = option.as_deref().filter(|option| *option != OPTION);
        Ok(Self {
            exact: option.map(parse).transpose()?,
            minimum: 0,
        })
    }

    /// As [`Self::from_options`], followed by the options in `INGOT_OPTIONS`.
    pub fn from_options_and_environment(options: Vec<OsString>) -> Result<Self> {
        let variable = env::var_os("INGOT_OPTIONS").unwrap_or_default();
        let added = ingot_args::split(variable.as_bytes());
        Self::from_options(options.into_iter().chain(added))
    }

    /// Also asks for an engine that reads the bitcode of LLVM `major`.
    pub fn with_minimum(self, major: Option<u32>) -> Self {
        let minimum = self.minimum.max(major.unwrap_or(0));
        Self { minimum, ..self }
    }

    /// Chooses one of the engines under `plugin_directory`, and loads it.
    pub fn load(self, plugin_directory: &Path) -> Result<LoadedEngine> {
        let installed = find_installed(plugin_directory);
        let resident = find_resident_llvm();
        let resident_major = resident.as_ref().map(|resident| resident.major);
        let engine = self.choose(&installed, resident_major).map_err(|cause| {
            let majors = installed.iter().map(|engine| engine.version.major);
            let majors: Vec<_> = majors.map(|major| format!("LLVM {major}")).collect();
            let engines = match majors.as_slice() {
                [] => "no engine".into(),
                _ => format!("engines for: {}", majors.join(", ")),
            };
            Error(format!(
                "{cause} ({} has {engines})",
                plugin_directory.display()
            ))
        })?;
        LoadedEngine::load(engine, resident)
    }

    /// `resident_major` is the LLVM that the process has loaded already.
    fn choose(
        self,
        installed: &[Engine],
        resident_major: Option<u32>,
    ) -> std::result::Result<&Engine, String> {
        let find = |major| {
            let mut engines = installed.iter();
            engines.find(|engine| engine.version.major == major)
        };
        match (self.exact, resident_major) {
            (exact, Some(resident)) => find(resident)
                .filter(|_| exact.is_none_or(|exact| exact == resident))
                .ok_or(format!(
                    "this process has loaded LLVM {resident}, and cannot hold a second LLVM; \
                     link with -fuse-ld=ingot, and with no other LLVM plugin"
                )),
            (Some(exact), None) => find(exact).ok_or(format!(
                "bad option '{OPTION}{exact}': that engine is not installed; choose another"
            )),
            // If none is new enough, the newest reports the file and both versions.
            (None, None) => installed
                .iter()
                .find(|engine| engine.version.major >= self.minimum)
                .or(installed.last())
                .ok_or(
                    "Ingot's engines are missing; run `ingot setup`, or install Ingot again".into(),
                ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn choose(options: &str, minimum: u32, resident_major: Option<u32>) -> Option<u32> {
        let installed: Vec<_> = Engine::list_all("".as_ref()).take(2).collect();
        let request = Request::from_options(ingot_args::split(options.as_bytes())).ok()?;
        let request = request.with_minimum(Some(minimum));
        let engine = request.choose(&installed, resident_major).ok()?;
        Some(engine.version.major)
    }

    #[test]
    fn chooses_the_oldest_engine_that_reads_the_inputs() {
        for (minimum, expected) in [(0, 22), (14, 22), (22, 22), (23, 23), (99, 23)] {
            assert_eq!(choose("O2", minimum, None), Some(expected));
        }
    }

    #[test]
    fn the_last_option_overrides_the_inputs() {
        assert_eq!(choose("llvm-version=22 llvm-version=23", 0, None), Some(23));
        assert_eq!(choose("llvm-version=22", 23, None), Some(22));
        assert_eq!(choose("llvm-version=23 llvm-version=", 0, None), Some(22));
        assert_eq!(choose("llvm-version=21", 0, None), None);
        assert_eq!(choose("llvm-version=new", 0, None), None);
    }

    #[test]
    fn never_chooses_a_second_llvm() {
        assert_eq!(choose("", 0, Some(23)), Some(23));
        assert_eq!(choose("", 23, Some(22)), Some(22));
        assert_eq!(choose("llvm-version=23", 0, Some(22)), None);
        assert_eq!(choose("", 0, Some(19)), None);
    }
}
