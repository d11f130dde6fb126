//! References that appear only in generated code.
//!
//! The optimiser, the code generator and asm inside functions all make references that no symbol
//! table lists, such as to `puts` or `__divti3`. The linker resolves them after LTO, when it can no
//! longer extract bitcode, and when LTO has removed the definitions that nothing seemed to need.
//!
//! So each such reference is followed through the linker's search order. If it would not resolve
//! as it does without LTO, the linker is restarted, and the first bitcode file then declares the
//! reference from the start. Declaring every possible one in advance would link members that the
//! program does not need, with their constructors and definitions.

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use ingot_lto::{Object, Resolution, Result, find_bitcode};
use object::{Object as _, ObjectSymbol};
use rustc_hash::{FxHashMap, FxHashSet};

use super::claim::Claimed;
use super::command_line::CommandLine;
use super::host::{Host, Table};
use super::library_index::{LibraryFiles, LibraryIndex};
use super::restart::Restart;

/// Carries [`LateSymbols`] across a restart: the path, the offset and the names, quoted as in a
/// response file.
const VARIABLE: &str = "INGOT_INTERNAL_LATE_SYMBOLS";

/// The references that one claimed file declares on behalf of the generated code.
#[derive(Default)]
pub struct LateSymbols {
    path: PathBuf,
    offset: u64,
    pub names: Vec<Vec<u8>>,
}

impl LateSymbols {
    /// Empty unless this process is the result of a restart.
    pub fn from_environment() -> Self {
        match ingot_args::split(env::var_os(VARIABLE).unwrap_or_default().as_bytes()).as_slice() {
            [path, offset, names @ ..] => Self {
                path: path.into(),
                offset: offset.to_string_lossy().parse().unwrap_or_default(),
                names: names.iter().map(|name| name.as_bytes().to_vec()).collect(),
            },
            _ => Self::default(),
        }
    }

    /// The names that the file at `path` and `offset` must declare.
    pub fn get_references(&self, path: &Path, offset: u64) -> &[Vec<u8>] {
        if (path, offset) == (&self.path, self.offset) {
            &self.names
        } else {
            &[]
        }
    }
}

/// What remains of a linked file after LTO has consumed its bitcode.
pub struct LinkedFile {
    path: PathBuf,
    offset: u64,
    table: Table,
    resolutions: Vec<Resolution>,
}

impl LinkedFile {
    pub fn new(file: &Claimed, resolutions: &[Resolution]) -> Self {
        Self {
            path: file.path.clone(),
            offset: file.offset,
            table: file.table,
            resolutions: resolutions.to_vec(),
        }
    }
}

/// The global symbols of the generated objects.
pub struct GeneratedSymbols<'a> {
    defined: FxHashSet<&'a [u8]>,
    /// Each undefined symbol, and whether it is weak.
    pub references: FxHashSet<(&'a [u8], bool)>,
}

impl<'a> GeneratedSymbols<'a> {
    pub fn read(objects: &'a [Object]) -> Self {
        let parsed: Vec<_> = objects
            .iter()
            .filter_map(|object| object::File::parse(&*object.code).ok())
            .collect();
        let (mut defined, mut references) = (FxHashSet::default(), FxHashSet::default());
        for symbol in parsed
            .iter()
            .flat_map(|file| file.symbols())
            .filter(ObjectSymbol::is_global)
        {
            let name = symbol.name_bytes().unwrap_or_default();
            if symbol.is_undefined() {
                references.insert((name, symbol.is_weak()));
            } else {
                defined.insert(name.split_once_str("@@").map_or(name, |(name, _)| name));
            }
        }
        Self {
            defined,
            references,
        }
    }
}

/// What the linker knew about a name before LTO.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    /// It has searched for a definition, or has one.
    Resolved,
    /// Bitcode defines it, and LTO was free to remove it.
    Removable,
}

struct Search<'a> {
    host: &'a Host,
    line: &'a CommandLine,
    fat: bool,
    statuses: FxHashMap<&'a [u8], Status>,
    /// The names that the generated objects define.
    defined: &'a FxHashSet<&'a [u8]>,
    libraries: &'a LibraryIndex<'a>,
    /// The members, by input index and offset, that are known to need no restart.
    harmless_members: FxHashSet<(usize, u64)>,
}

/// Returns only if the linker can resolve every reference of `generated`. `fat` is whether fat LTO
/// objects count as bitcode.
pub fn restart_if_needed(
    host: &Host,
    line: &CommandLine,
    generated: &GeneratedSymbols,
    files: &[LinkedFile],
    earlier: &LateSymbols,
    fat: bool,
) -> Result<()> {
    let Some(first) = files.first() else {
        return Ok(());
    };
    let library_files = LibraryFiles::new(&line.inputs);
    let libraries = LibraryIndex::new(&library_files);
    let mut search = Search {
        host,
        line,
        fat,
        statuses: collect_statuses(files),
        defined: &generated.defined,
        libraries: &libraries,
        harmless_members: FxHashSet::default(),
    };
    let mut names: Vec<_> = generated
        .references
        .iter()
        .filter_map(|&(name, is_weak)| search.find_name_to_declare(name, is_weak, first))
        .filter(|name| !line.mentioned.contains(name))
        .collect();
    if names.is_empty() {
        return Ok(());
    }
    names.sort();
    let remedy = format!(
        "add `-u {}` to its command line",
        bstr::join(" -u ", &names).as_bstr()
    );
    let names = earlier
        .names
        .iter()
        .chain(&names)
        .map(|name| OsStr::from_bytes(name).into());
    let words: Vec<OsString> = [first.path.clone().into(), first.offset.to_string().into()]
        .into_iter()
        .chain(names)
        .collect();
    let mut restart = Restart::new(line);
    restart.environment.push((
        VARIABLE,
        OsStr::from_bytes(&ingot_args::join(&words)).into(),
    ));
    Err(restart.run(&remedy))
}

fn collect_statuses(files: &[LinkedFile]) -> FxHashMap<&[u8], Status> {
    let mut statuses = FxHashMap::default();
    for file in files {
        for (index, (name, is_weak_reference)) in file.table.list_symbols().enumerate() {
            let resolution = file.resolutions.get(index).copied().unwrap_or_default();
            if resolution.prevailing && !resolution.visible_to_regular {
                statuses.insert(name, Status::Removable);
            } else if !is_weak_reference {
                statuses.entry(name).or_insert(Status::Resolved);
            }
        }
    }
    statuses
}

impl Search<'_> {
    /// For an undefined symbol of a generated object, the name that a restart must declare, if any.
    fn find_name_to_declare(
        &mut self,
        name: &[u8],
        is_weak: bool,
        first: &LinkedFile,
    ) -> Option<Vec<u8>> {
        let name = self.apply_wrap(name);
        // LLVM adds `.N` to a new declaration whose name an internalised global still has.
        let original = name
            .rsplit_once_str(".")
            .filter(|(_, suffix)| suffix.iter().all(u8::is_ascii_digit));
        let original = original
            .filter(|_| !self.is_known(&name))
            .map(|(original, _)| original);
        if let Some(removed) = [&name[..]]
            .into_iter()
            .chain(original)
            .find(|name| self.is_removed(name))
        {
            return Some(removed.to_vec());
        }
        if is_weak || self.is_known(&name) {
            return None;
        }
        // The linker puts the objects where the first bitcode file stood.
        let location = self.line.inputs.locate(&first.path).first();
        self.needs_restart(&name, location.map(|location| location.input_index))
            .then_some(name)
    }

    fn apply_wrap(&self, name: &[u8]) -> Vec<u8> {
        let prefix: &[u8] = if self.line.wrapped.contains(name) {
            b"__wrap_"
        } else {
            b""
        };
        [prefix, name].concat()
    }

    fn is_known(&self, name: &[u8]) -> bool {
        self.defined.contains(name) || self.statuses.contains_key(name)
    }

    fn is_removed(&self, name: &[u8]) -> bool {
        !self.defined.contains(name) && self.statuses.get(name) == Some(&Status::Removable)
    }

    /// Follows a reference from the input at `input_index` through the members that it extracts.
    fn needs_restart(&mut self, name: &[u8], input_index: Option<usize>) -> bool {
        let is_ordered = self.host.quirks.searches_archives_in_order;
        let (mut pending, mut visited) = (vec![(name.to_vec(), input_index)], FxHashSet::default());
        while let Some((name, input_index)) = pending.pop() {
            let start = input_index
                .filter(|_| is_ordered)
                .map_or(0, |index| self.line.inputs.find_search_start(index));
            let Some(member) = self.libraries.find_member(&name, start) else {
                continue;
            };
            if self.harmless_members.contains(&member.id) || !visited.insert(member.id) {
                continue;
            }
            // What cannot be read is the linker's to report.
            let Some(contents) = member.read() else {
                continue;
            };
            if find_bitcode(&contents, self.fat).is_some() {
                return true;
            }
            let Ok(file) = object::File::parse(&*contents) else {
                continue;
            };
            let (mut is_linked, mut references) = (false, Vec::new());
            for symbol in file.symbols().filter(ObjectSymbol::is_global) {
                let name = symbol.name_bytes().unwrap_or_default();
                if self.is_removed(name) {
                    return true;
                } else if !symbol.is_undefined() {
                    is_linked |= !symbol.is_weak() && self.statuses.contains_key(name);
                } else if !symbol.is_weak() && !self.is_known(name) {
                    references.push((self.apply_wrap(name), Some(member.id.0)));
                }
            }
            if !is_linked {
                if is_ordered && member.is_shadowed {
                    return true;
                }
                pending.extend(references);
            }
        }
        self.harmless_members.extend(visited);
        false
    }
}
