//! References between LLVM bitcode and the IR that GCC's plugin claims in the same link.
//!
//! The linker tells both plugins that only IR refers to such a symbol, so either would remove it.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use bstr::ByteSlice;
use ingot_lto::{Result, Symbol, os};
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection};
use rustc_hash::FxHashMap;

use super::abi::{LDPK_UNDEF, LDPK_WEAKUNDEF};
use super::claim::Claimed;
use super::command_line::CommandLine;
use super::library_index::read_member;
use super::restart::Restart;

const SYMBOL_TABLE_PREFIX: &[u8] = b".gnu.lto_.symtab";
/// The bytes that follow an entry's name and comdat key: kind, visibility, size and slot.
const ENTRY_TAIL_LENGTH: usize = 14;

/// Keeps the bitcode definitions that GCC's IR mentions. Returns only if GCC will keep what `files`
/// mention; it keeps what `-u` names.
pub fn keep_shared_symbols(files: &[Claimed], line: &mut CommandLine) -> Result<()> {
    if files.is_empty() || line.plugins.len() < 2 {
        return Ok(());
    }
    // The engine is loaded at the first bitcode file, and so has not been shown the earlier ones.
    let mut symbols = FxHashMap::default();
    for input in line.inputs.list.iter().filter(|input| input.path.is_file()) {
        // What cannot be read is the linker's to report.
        let Ok(contents) = os::read_file(&input.path) else {
            continue;
        };
        read_symbols(&contents, &mut symbols);
        let members = ArchiveFile::parse(&*contents)
            .into_iter()
            .flat_map(|archive| archive.members());
        for member in members.map_while(std::result::Result::ok) {
            if let Some(member) = read_member(&input.path, &contents, &member) {
                read_symbols(&member, &mut symbols);
            }
        }
    }
    // `-u` on a weak reference would extract a member.
    let mentions = files.iter().flat_map(|file| file.input.symbols());
    let mentions = mentions
        .filter(|symbol| !(symbol.is_undefined() && symbol.is_weak()))
        .map(Symbol::name);
    let needed: BTreeSet<_> = mentions
        .filter(|name| symbols.get(*name) == Some(&true) && !line.undefined.contains(*name))
        .collect();
    if needed.is_empty() {
        line.mentioned.extend(symbols.into_keys());
        return Ok(());
    }
    let mut restart = Restart::new(line);
    let flags = needed
        .into_iter()
        .flat_map(|name| ["-u".as_ref(), OsStr::from_bytes(name)]);
    restart.arguments.extend(flags.map(Into::into));
    Err(restart.run("compile all files with one compiler, or some without -flto"))
}

/// If `file` is an object with GCC's IR, records for each of its names whether it is defined.
fn read_symbols(file: &[u8], symbols: &mut FxHashMap<Vec<u8>, bool>) {
    let Ok(file) = object::File::parse(file) else {
        return;
    };
    let tables = file.sections().filter(|section| {
        section
            .name_bytes()
            .is_ok_and(|name| name.starts_with(SYMBOL_TABLE_PREFIX))
    });
    for mut table in tables.filter_map(|section| section.data().ok()) {
        while let Some((name, rest)) = table.split_once_str("\0")
            && let Some((_comdat_key, rest)) = rest.split_once_str("\0")
            && let Some(([kind, ..], rest)) = rest.split_first_chunk::<ENTRY_TAIL_LENGTH>()
        {
            *symbols.entry(name.to_vec()).or_default() |=
                !matches!(*kind, LDPK_UNDEF | LDPK_WEAKUNDEF);
            table = rest;
        }
    }
}
