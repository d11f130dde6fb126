//! Plugin options, parsed by the table and turned into a [`Config`].

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use super::table::{self, nearest};
use super::{Config, Distributor, Flow, IndexOnly, SaveTemps, Stage, numbered_path};
use crate::os::{with_suffix, write_file};
use crate::{Diagnostic, Error, Result, llvm};

/// What a link is to leave behind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OutputKind {
    /// Objects, for the linker to go on with.
    #[default]
    Objects,
    /// Internalised bitcode in place of the linker's output.
    Bitcode,
    /// Assembly in place of the linker's output.
    Assembly,
    /// Nothing.
    Nothing,
}

/// Replaces one end of a name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Replacement {
    /// What to look for.
    pub old: OsString,
    /// What to put in its place.
    pub new: OsString,
}

impl Replacement {
    /// The name with its start replaced, if it has that start.
    pub fn at_start(&self, name: &[u8]) -> Vec<u8> {
        name.strip_prefix(self.old.as_bytes())
            .map_or(name.to_vec(), |rest| [self.new.as_bytes(), rest].concat())
    }

    /// The name with its end replaced, if it has that end.
    pub fn at_end(&self, name: &[u8]) -> Vec<u8> {
        name.strip_suffix(self.old.as_bytes())
            .map_or(name.to_vec(), |rest| [rest, self.new.as_bytes()].concat())
    }
}

/// The meaning of a list of `-plugin-opt=` values.
#[derive(Clone, Default)]
pub struct Options {
    /// The engine's share. [`Options::configure`] completes it.
    pub config: Config,
    /// What to leave behind.
    pub output: OutputKind,
    /// Which intermediate files to keep.
    pub save_temps: SaveTemps,
    /// Where to keep the objects.
    pub object_path: Option<PathBuf>,
    /// A folder for the linker to search once it has the objects.
    pub extra_library_path: Option<PathBuf>,
    /// Rewrites the end of each input's name.
    pub object_suffix: Replacement,
    /// Ignores the libraries that `#pragma comment(lib)` names.
    pub no_dependent_libraries: bool,
    /// Leaves fat LTO objects to the linker.
    pub no_fat_objects: bool,
    /// Shows no progress bar.
    pub no_progress: bool,
    /// Warnings about the options themselves.
    pub warnings: Vec<Diagnostic>,
    pub(super) index_only: bool,
    pub(super) shards: IndexOnly,
    /// It counts only once it has a program.
    pub(super) distributor: Distributor,
    /// The options seen that mean nothing without `thinlto-index-only`.
    pub(super) shard_options: Vec<&'static str>,
}

impl Options {
    /// Applies options in order. Those for LLVM are only collected, and parsed when the link runs.
    pub fn parse(&mut self, options: impl IntoIterator<Item = OsString>) -> Result<()> {
        let options = ingot_args::expand_response_files(options)
            .map_err(|error| Error::Link(error.to_string()))?;
        options.into_iter().try_for_each(|option| {
            self.apply(&option).map_err(|cause| Error::BadOption {
                option: option.display().to_string(),
                cause,
            })
        })
    }

    fn apply(&mut self, option: &OsStr) -> std::result::Result<(), String> {
        // LLVM's parser takes one dash or two.
        let text = option.as_bytes();
        let text = if text.starts_with(b"--") {
            &text[1..]
        } else {
            text
        };
        if let Some((spec, value)) =
            table::specs().find_map(|spec| Some((spec, spec.value_in(text)?)))
        {
            return (spec.apply)(self, OsStr::from_bytes(value));
        }
        if table::is_for_gcc(text) {
            return Ok(());
        }
        // Expansion leaves only the response files that it cannot read.
        if let Some(path) = text.strip_prefix(b"@") {
            let error = std::fs::File::open(OsStr::from_bytes(path)).err();
            let cause = error.map_or("it is not a regular file".into(), |error| error.to_string());
            return Err(format!(
                "cannot read the response file: {cause}; check the path and its permissions"
            ));
        }
        // LLVM also takes a value from the word after its option.
        let last = self.config.code.llvm_options.last();
        let may_be_value = last.is_some_and(|last| {
            last.as_bytes().starts_with(b"-") && !last.as_bytes().contains(&b'=')
        });
        if !text.starts_with(b"-") && (!may_be_value || nearest(text).is_some()) {
            return Err(format!("there is no such option; {}", suggest(text)));
        }
        if let Some(replacement) = table::replacement_for_inert(text) {
            let option = option.display();
            self.warnings.push(Diagnostic::warning(format!(
                "'{option}' has no effect; use -plugin-opt={replacement}"
            )));
        }
        self.config.code.llvm_options.push(option.to_owned());
        Ok(())
    }

    /// Whether the process should end once the engine is done, without linking.
    pub fn replaces_link(&self) -> bool {
        self.index_only || self.output != OutputKind::Objects
    }

    /// The file of task 0's object, if objects are to be kept.
    pub fn object_stem(&self, output: &Path) -> Option<PathBuf> {
        let saved = self
            .save_temps
            .objects
            .then(|| with_suffix(output, ".lto.o"));
        let assembly = (self.output == OutputKind::Assembly).then(|| output.to_owned());
        self.object_path.clone().or(assembly).or(saved)
    }

    /// The configuration of a link whose output is the file `output`.
    pub fn configure(&mut self, output: &Path) -> Config {
        let mut config = self.config.clone();
        config.index_only = self.index_only.then(|| self.shards.clone());
        for option in self.shard_options.drain(..).filter(|_| !self.index_only) {
            self.warnings.push(Diagnostic::warning(format!(
                "'{option}' has no effect without thinlto-index-only"
            )));
        }
        config.distributor = self.choose_distributor(output).or(config.distributor);
        config.code.always_emit_regular |= self.object_path.is_some();
        config.code.assembly = self.output == OutputKind::Assembly;
        // Whoever asks for these expects the files that LLVMgold would write, and no more.
        config.code.keep_whole |= self.replaces_link() || self.object_path.is_some();
        config.code.relocatable |= self.replaces_link() || self.object_path.is_some();

        let output_file = output.to_owned();
        match self.output {
            OutputKind::Bitcode => {
                config
                    .hooks
                    .on_module(Stage::Internalize, move |task, module| {
                        write_file(
                            &numbered_path(&output_file, task.number),
                            &llvm::bitcode_of(module),
                        )?;
                        Ok(Flow::Stop)
                    })
            }
            OutputKind::Nothing => config.hooks.on_module(Stage::PreOpt, |_, _| Ok(Flow::Stop)),
            OutputKind::Objects | OutputKind::Assembly => {}
        }
        self.save_temps.install(&mut config, output, true);
        config
    }

    fn choose_distributor(&mut self, output: &Path) -> Option<Distributor> {
        let idle = if self.distributor == Distributor::default() {
            return None;
        } else if self.distributor.program.as_os_str().is_empty() {
            "a distributor's options have no effect without thinlto-distributor="
        } else if self.replaces_link() {
            "thinlto-distributor= has no effect on a link that makes no objects"
        } else {
            return Some(Distributor {
                output: output.to_owned(),
                ..self.distributor.clone()
            });
        };
        self.warnings.push(Diagnostic::warning(idle));
        None
    }

    /// The identifier of an input that is named `name`.
    pub fn identifier(&self, name: &OsStr) -> OsString {
        OsString::from_vec(self.object_suffix.at_end(name.as_bytes()))
    }
}

fn suggest(option: &[u8]) -> String {
    nearest(option).map_or("see `ingot help options`".into(), |spec| {
        format!("did you mean '{}'?", spec.usage())
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn parse(options: &[&str]) -> Result<Options> {
        let mut parsed = Options::default();
        parsed
            .parse(options.iter().map(OsString::from))
            .map(|()| parsed)
    }

    #[test]
    fn suggests_the_nearest_option() {
        let error = parse(&["cachedir=x"]).err().unwrap().to_string();
        assert!(error.contains("did you mean 'cache-dir=DIR'?"), "{error}");
    }

    #[test]
    fn the_last_kind_of_output_counts() {
        let options = parse(&["emit-llvm", "save-temps"]).unwrap();
        assert_eq!(
            (options.output, options.save_temps),
            (OutputKind::Objects, SaveTemps::all())
        );
        let options = parse(&["save-temps", "emit-asm"]).unwrap();
        assert_eq!(
            (options.output, options.save_temps),
            (OutputKind::Assembly, SaveTemps::default())
        );
    }

    #[test]
    fn refuses_values_past_the_limits() {
        for option in [
            "O4",
            "Os",
            "lto-partitions=0",
            "lto-partitions=4097",
            "jobs=4097",
            "jobs=-1",
            "split-size=0",
        ] {
            assert!(
                matches!(parse(&[option]), Err(Error::BadOption { .. })),
                "{option}"
            );
        }
    }

    const CODE_OPTIONS: [&str; 20] = [
        "O0",
        "O3",
        "lto-CGO1",
        "mcpu=znver3",
        "mattr=+avx2",
        "mtriple=a-b-c",
        "default-triple=d",
        "relocation-model=pic",
        "vectorize=false",
        "sample-profile=a b",
        "cs-profile-path=p",
        "cs-profile-generate",
        "lto-newpm-passes=dce",
        "lto-aa-pipeline=tbaa",
        "load-pass-plugin=x.so",
        "merge-functions",
        "freestanding",
        "unifiedlto",
        "relax-relocations",
        "-inline-threshold=3",
    ];

    proptest! {
        #![proptest_config(crate::tests::seeded())]

        #[test]
        fn code_options_survive_being_spelt_out(chosen in prop::sample::subsequence(&CODE_OPTIONS[..], 0..20)) {
            let code = parse(&chosen).unwrap().config.code;
            let mut again = Options::default();
            again.parse(code.to_options()).unwrap();
            prop_assert_eq!(again.config.code, code);
        }

        #[test]
        fn any_value_is_taken_or_refused_by_name(
            spec in prop::sample::select(table::specs().map(|spec| spec.name).collect::<Vec<_>>()),
            value in prop_oneof![any::<Vec<u8>>(), "[0-9]{0,25}[a-z%;:=]{0,3}".prop_map(String::into_bytes)],
        ) {
            let option = OsString::from_vec([spec.as_bytes(), &value].concat());
            let outcome = Options::default().parse([option]);
            prop_assert!(matches!(outcome, Ok(()) | Err(Error::BadOption { .. })), "{outcome:?}");
        }
    }
}
