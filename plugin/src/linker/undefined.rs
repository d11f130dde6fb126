//! Naming the source files behind an undefined reference in the object of full LTO.
//!
//! Without debug info, the linker can name only `ld-temp.o` and the function. A reference that is
//! undefined now may still be accepted later, so the notes are printed only if the linker fails.

use std::io::{self, Write};

use bstr::ByteSlice;
use ingot_lto::{Input, Symbol};
use rustc_hash::FxHashSet;

use super::command_line::CommandLine;
use super::library_index::{LibraryFiles, LibraryIndex};
use super::quirks::Quirks;
use super::system;

/// The starts of the names that the linker defines after LTO.
#[rustfmt::skip]
const LINKER_DEFINED: [&str; 14] = [
    "__start_", "__stop_", "__ehdr_start", "__executable_start", "__preinit_array_", "__init_array_",
    "__fini_array_", "__bss_start", "__rela_iplt_", "_DYNAMIC", "_GLOBAL_OFFSET_TABLE_", "_end",
    "_etext", "_edata",
];
const MAX_NOTE_COUNT: usize = 20;

/// For each full LTO input, its description and the references that the linker has not resolved.
#[derive(Default)]
pub struct UndefinedReferences(Vec<(String, Vec<Symbol>)>);

impl UndefinedReferences {
    pub fn add<'a>(&mut self, input: &Input, symbols: impl Iterator<Item = &'a Symbol>) {
        // A ThinLTO object has the names of its input and its source file.
        let symbols: Vec<_> = symbols.filter(|_| !input.is_thin()).cloned().collect();
        if !symbols.is_empty() {
            self.0.push((
                format!(
                    "{} ({})",
                    input.source_name().as_bstr(),
                    input.name().display()
                ),
                symbols,
            ));
        }
    }

    /// `references` are the undefined symbols of the generated objects, and whether each is weak.
    pub fn report_on_failure(mut self, references: &FxHashSet<(&[u8], bool)>, quirks: Quirks) {
        self.0.retain_mut(|(_, symbols)| {
            symbols.retain(|symbol| references.contains(&(symbol.name(), false)));
            !symbols.is_empty()
        });
        if !self.0.is_empty() {
            system::run_on_failed_exit(Box::new(move || _ = self.print_notes(&quirks)));
        }
    }

    fn print_notes(&self, quirks: &Quirks) -> Option<()> {
        let line = CommandLine::of_this_process(quirks).ok()?;
        let library_files = LibraryFiles::new(&line.inputs);
        let libraries = LibraryIndex::new(&library_files);
        // Under `--as-needed`, GNU ld does not count a library that only bitcode needs.
        let is_defined = |name: &[u8]| {
            LINKER_DEFINED
                .iter()
                .any(|prefix| name.starts_with_str(prefix))
                || line.mentioned.contains(name)
                || libraries.find_shared_library(name).is_some()
        };
        let references = self
            .0
            .iter()
            .flat_map(|(file, symbols)| symbols.iter().map(move |symbol| (file, symbol.name())));
        for (file, name) in references
            .filter(|(_, name)| !is_defined(name))
            .take(MAX_NOTE_COUNT)
        {
            writeln!(
                io::stderr(),
                "ingot: note: undefined symbol '{}' is referenced by {file}",
                name.as_bstr()
            )
            .ok()?;
        }
        Some(())
    }
}
