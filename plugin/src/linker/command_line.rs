//! Facts that linkers do not tell a plugin, read from the process's own arguments.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use ingot_lto::{Error, Result};
use rustc_hash::FxHashSet;

use super::arguments::{self, Argument, NAMING_OPTIONS};
use super::inputs::{FileKind, InputState, Inputs, LinkerInput};
use super::quirks::Quirks;
use super::script::Script;
use super::search_path::SearchPath;

#[derive(Default)]
pub struct CommandLine {
    /// The names given to `--wrap`.
    pub wrapped: FxHashSet<Vec<u8>>,
    /// The names that `--defsym` or a linker script assigns to.
    pub assigned: FxHashSet<Vec<u8>>,
    /// The names that a script or an option mentions, which the linker may need. Not every linker
    /// counts those as references.
    pub mentioned: FxHashSet<Vec<u8>>,
    /// The names given to `-u`.
    pub undefined: FxHashSet<Vec<u8>>,
    pub relocatable: bool,
    /// Whether gold runs on several threads, and so offers files in no fixed order.
    pub threads: bool,
    pub plugins: Vec<PathBuf>,
    pub inputs: Inputs,
    /// The scripts that have input section descriptions.
    pub layouts: Vec<Layout>,
    /// All of it, with response files expanded.
    pub arguments: Vec<OsString>,
    pub search_path: SearchPath,
    /// The names given to `--exclude-libs`.
    excluded_libraries: FxHashSet<Vec<u8>>,
    /// Whether, at the end of the line, `-l` finds only archives.
    only_static: bool,
}

/// A script that places input sections.
pub struct Layout {
    pub script: Script,
    pub path: PathBuf,
    /// The index of the argument that ends in its name, and the byte offset of that name.
    /// `None` if a script or `-l` names it.
    pub name_location: Option<(usize, usize)>,
}

/// An argument that brings in files.
enum Source<'a> {
    File(&'a OsStr),
    Library(&'a OsStr),
    Script(Layout),
}

impl CommandLine {
    pub fn of_this_process(quirks: &Quirks) -> Result<Self> {
        let arguments = ingot_args::expand_response_files(std::env::args_os().skip(1));
        let arguments = arguments.map_err(|error| Error::Link(error.to_string()))?;
        Ok(Self::parse(
            arguments::remove_directory_options(arguments),
            quirks,
        ))
    }

    fn parse(arguments: Vec<OsString>, quirks: &Quirks) -> Self {
        let mut line = Self::default();
        let parsed: Vec<_> = arguments::parse(&arguments).collect();
        line.read_search_path(&parsed, quirks);
        let (mut state, mut saved_states) = (InputState::default(), Vec::new());
        let (mut sources, mut is_binary) = (Vec::new(), false);
        for argument in parsed {
            let (value, path) = (argument.value.as_bytes(), argument.value);
            state.position = argument.position;
            match argument.option {
                // Any text under `-b binary` is data, not a script.
                None if is_binary => {}
                None => sources.push((Source::File(path), state)),
                Some("l" | "library") => sources.push((Source::Library(path), state)),
                Some("T" | "script" | "dT" | "default-script") => {
                    if let Some(path) = line.search_path.find_file(path) {
                        let script = Script::read(&path, &mut line.search_path);
                        let name_location = Some(argument.value_location);
                        sources.push((
                            Source::Script(Layout {
                                script,
                                path,
                                name_location,
                            }),
                            state,
                        ));
                    }
                }
                Some("b" | "format") => is_binary = value == b"binary",
                Some("static" | "Bstatic" | "dn" | "non_shared") => state.only_static = true,
                Some("Bdynamic" | "dy" | "call_shared") => state.only_static = false,
                Some("whole-archive") => state.whole_archive = true,
                Some("no-whole-archive") => state.whole_archive = false,
                Some("(" | "start-group") => state.group = Some(state.position),
                Some(")" | "end-group") => state.group = None,
                Some("push-state") => saved_states.push(state),
                Some("pop-state") => {
                    state = InputState {
                        group: state.group,
                        ..saved_states.pop().unwrap_or_default()
                    }
                }
                Some(option) => line.apply_option(option, argument.value),
            }
        }
        line.only_static = state.only_static;
        line.mentioned.insert(b"_start".to_vec());
        for (source, state) in sources {
            line.add_source(source, state, &mut Vec::new());
        }
        Self { arguments, ..line }
    }

    /// Every `-L` holds for every `-l`, wherever it stands.
    fn read_search_path(&mut self, arguments: &[Argument], quirks: &Quirks) {
        let find_values = |names: &'static [&str]| {
            let arguments = arguments.iter();
            arguments
                .filter(|argument| argument.option.is_some_and(|name| names.contains(&name)))
                .map(|argument| argument.value)
        };
        self.search_path.sysroot = find_values(&["sysroot"])
            .next_back()
            .unwrap_or_default()
            .into();
        find_values(&["L", "library-path"])
            .for_each(|directory| self.search_path.add_directory(directory));
        if find_values(&["nostdlib"]).next().is_none() {
            self.search_path.default_directories = quirks.default_directories;
        }
    }

    fn apply_option(&mut self, option: &str, value: &OsStr) {
        let bytes = value.as_bytes();
        if matches!(option, "u" | "undefined") {
            self.undefined.insert(bytes.to_vec());
        }
        match option {
            "wrap" => _ = self.wrapped.insert(bytes.to_vec()),
            "defsym" => self.add_symbols(&Script::parse(bytes.to_vec())),
            "r" | "i" | "Ur" | "relocatable" => self.relocatable = true,
            "threads" | "no-threads" => self.threads = option == "threads",
            "plugin" => self.plugins.push(value.into()),
            "exclude-libs" => self
                .excluded_libraries
                .extend(bytes.split(|byte| b",:".contains(byte)).map(Vec::from)),
            _ if NAMING_OPTIONS.contains(&option) => _ = self.mentioned.insert(bytes.to_vec()),
            // `-eNAME` and `-uNAME` cannot be told from long options, and an extra name is harmless.
            _ => self
                .mentioned
                .extend(option.strip_prefix(['e', 'u']).map(Vec::from)),
        }
    }

    /// `ancestors` are the scripts that lead to `source`.
    fn add_source(&mut self, source: Source, state: InputState, ancestors: &mut Vec<PathBuf>) {
        let is_library = matches!(source, Source::Library(_));
        let is_argument = ancestors.is_empty();
        let path = match (source, ancestors.last()) {
            (Source::Script(layout), _) => return self.add_script(layout, state, ancestors),
            (Source::Library(name), _) => self.search_path.find_library(name, state.only_static),
            (Source::File(name), Some(script)) => self.search_path.find_script_input(name, script),
            (Source::File(name), None) => Some(name.into()),
        };
        let Some(path) = path.filter(|path| !ancestors.contains(path)) else {
            return;
        };
        let kind = FileKind::detect(&path);
        let state = InputState {
            is_library: is_library && is_argument,
            ..state
        };
        self.inputs.list.push(LinkerInput {
            path: path.clone(),
            kind,
            state,
        });
        if kind == FileKind::Script {
            let script = Script::read(&path, &mut self.search_path);
            let name_location = (is_argument && !is_library).then_some((state.position, 0));
            self.add_script(
                Layout {
                    script,
                    path,
                    name_location,
                },
                state,
                ancestors,
            );
        }
    }

    fn add_script(&mut self, layout: Layout, mut state: InputState, ancestors: &mut Vec<PathBuf>) {
        self.add_symbols(&layout.script);
        state.group = state
            .group
            .or(layout.script.has_group.then_some(state.position));
        ancestors.push(layout.path.clone());
        for name in &layout.script.files {
            let source = match name.as_bytes().strip_prefix(b"-l") {
                Some(library) => Source::Library(OsStr::from_bytes(library)),
                None => Source::File(name),
            };
            self.add_source(source, state, ancestors);
        }
        ancestors.pop();
        if !layout.script.descriptions.is_empty() {
            self.layouts.push(layout);
        }
    }

    fn add_symbols(&mut self, script: &Script) {
        self.assigned.extend(script.assigned.iter().cloned());
        self.mentioned.extend(script.words.iter().cloned());
    }

    /// Whether `--exclude-libs` hides the definitions of the file at `path` and `offset`.
    pub fn is_excluded_from_exports(&self, path: &Path, offset: u64) -> bool {
        let is_excluded = |archive: &Path| {
            let name = archive.file_name().unwrap_or_default().as_bytes();
            let names = [b"ALL", name, name.strip_suffix(b".a").unwrap_or(name)];
            names
                .iter()
                .any(|name| self.excluded_libraries.contains(*name))
        };
        !self.excluded_libraries.is_empty()
            && self
                .inputs
                .find_archive(path, offset)
                .is_some_and(is_excluded)
    }

    /// The file that `#pragma comment(lib, NAME)` means. As in lld, it may be a library or a file name.
    pub fn find_dependent_library(&self, name: &OsStr) -> Option<PathBuf> {
        let library = self.search_path.find_library(name, self.only_static);
        library.or_else(|| self.search_path.find_file(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linker::quirks::Linker;

    fn parse(line: &str) -> CommandLine {
        CommandLine::parse(
            line.split(' ').map(OsString::from).collect(),
            &Linker::Unknown.quirks(),
        )
    }

    fn names(names: &[&str]) -> FxHashSet<Vec<u8>> {
        names.iter().map(|name| name.as_bytes().to_vec()).collect()
    }

    #[test]
    fn reads_every_spelling_of_wrap_and_defsym() {
        let line = parse("--wrap a -wrap=b --wra=c --defsym x=y+4 -defsym=z=1 -o --wrap=no");
        assert_eq!(line.wrapped, names(&["a", "b", "c"]));
        assert_eq!(line.assigned, names(&["x", "z"]));
        assert!(line.mentioned.contains(b"y".as_slice()));
    }

    #[test]
    fn tells_inputs_from_values() {
        let line = parse(
            "a.a -m elf -e begin -uneeded --init setup c.a -rpath d -bbinary e --format elf f.a",
        );
        let inputs = line.inputs.list.iter();
        let inputs: Vec<_> = inputs
            .map(|input| (input.path.to_str().unwrap(), input.state.position))
            .collect();
        assert_eq!(inputs, [("a.a", 0), ("c.a", 8), ("f.a", 15)]);
        assert!(
            line.mentioned
                .is_superset(&names(&["begin", "needed", "setup"]))
        );
        assert!(!line.relocatable);
    }

    #[test]
    fn a_search_starts_at_the_enclosing_group() {
        let line = parse("a.a -( b.a c.a -) --start-group d.a --end-group e.a");
        let starts: Vec<_> = (0..5)
            .map(|index| line.inputs.find_search_start(index))
            .collect();
        assert_eq!(starts, [0, 1, 1, 3, 4]);
    }
}
