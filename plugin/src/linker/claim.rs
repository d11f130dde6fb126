//! Claiming bitcode and reporting its symbols.

use std::collections::hash_map;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use ingot_lto::config::Options;
use ingot_lto::{Bytes, Error, Input, Lookahead, Result, Symbol, Visibility, find_bitcode, os};
use object::read::archive::{ArchiveFile, ArchiveOffset};
use rustc_hash::{FxHashMap, FxHashSet};

use super::abi::*;
use super::command_line::CommandLine;
use super::file_patterns::FileName;
use super::host::{Entry, Host, InputFile, Table};
use super::late_symbols::LateSymbols;

pub struct Claimed {
    pub input: Input,
    /// The input's symbols, followed by any that we added. Under GNU ld the last is a marker: a
    /// definition that no other file has, which shows whether this one was linked.
    pub table: Table,
    pub path: PathBuf,
    pub offset: u64,
    /// Its name in the archive at `path`, if it is a member.
    member_name: Option<PathBuf>,
}

impl Claimed {
    pub fn get_name<'a>(&'a self, line: &'a CommandLine) -> FileName<'a> {
        FileName {
            archive: line.inputs.find_archive(&self.path, self.offset),
            file: self.member_name.as_ref().unwrap_or(&self.path),
        }
    }
}

pub struct Claims {
    pub files: Vec<Claimed>,
    pub lookahead: Lookahead,
    pub late_symbols: LateSymbols,
    /// Each archive is mapped once for all its members, by device and inode.
    archives: FxHashMap<(u64, u64), Bytes>,
}

impl Claims {
    pub fn new(lookahead: Lookahead, late_symbols: LateSymbols) -> Self {
        Self {
            files: Vec::new(),
            lookahead,
            late_symbols,
            archives: FxHashMap::default(),
        }
    }

    /// Returns whether the file is ours.
    pub fn offer(
        &mut self,
        host: &Host,
        file: &InputFile,
        options: &Options,
        line: &CommandLine,
    ) -> Result<bool> {
        let fat = !options.no_fat_objects;
        let contents = self.contents(file)?;
        let Some(mut input) = open(file, &contents, fat)? else {
            return Ok(false);
        };
        input.set_name(options.identifier(input.name()));
        self.lookahead.offer(&input);

        let added = self.added_symbols(host, file, &input, line);
        let added = added.iter().map(|(name, kind)| Entry {
            name: name.into(),
            kind: *kind,
            symbol_type: LDST_UNKNOWN,
            visibility: if *kind == LDPK_WEAKDEF {
                LDPV_HIDDEN
            } else {
                LDPV_DEFAULT
            },
            size: 0,
            comdat: None,
        });
        // The linker applies `--exclude-libs` to native members only.
        let is_excluded = line.is_excluded_from_exports(file.path, file.offset);
        let own = input.symbols().iter().map(|symbol| {
            let mut entry = entry(symbol);
            if is_excluded && !symbol.is_undefined() {
                entry.visibility = LDPV_HIDDEN;
            }
            if host.quirks.ignores_symbol_versions {
                without_version(entry)
            } else {
                entry
            }
        });
        let table = host.add_symbols(file, own.chain(added))?;
        let member_name = (file.offset > 0).then(|| {
            read_member_name(&contents, file.offset)
                .unwrap_or_else(|| format!("{}.o", file.offset).into())
        });
        self.files.push(Claimed {
            member_name,
            input,
            table,
            path: file.path.to_owned(),
            offset: file.offset,
        });
        Ok(true)
    }

    /// The names and kinds of the symbols that the linker is told of beyond the input's own.
    fn added_symbols(
        &self,
        host: &Host,
        file: &InputFile,
        input: &Input,
        line: &CommandLine,
    ) -> Vec<(Vec<u8>, u8)> {
        // References that the objects will have, so that the linker fetches members for them in time.
        let mut added = wrap_references(input, line);
        let late = self
            .late_symbols
            .get_references(file.path, file.offset)
            .iter();
        added.extend(late.map(|name| (name.clone(), LDPK_UNDEF)));
        if !added.is_empty() {
            let symbols = input
                .symbols()
                .iter()
                .filter(|symbol| kind(symbol) != LDPK_WEAKUNDEF);
            let names: FxHashSet<_> = symbols.map(Symbol::name).collect();
            added.retain(|(name, _)| !names.contains(name.as_slice()));
        }
        if host.quirks.claims_unlinked_members {
            added.push((
                format!("ingot.claim.{}", self.files.len()).into(),
                LDPK_WEAKDEF,
            ));
        }
        added
    }

    fn contents(&mut self, file: &InputFile) -> Result<Bytes> {
        if file.offset == 0 {
            return read(file);
        }
        let metadata = file
            .file
            .metadata()
            .map_err(Error::io("read file", file.path))?;
        let identity = (metadata.dev(), metadata.ino());
        Ok(match self.archives.entry(identity) {
            hash_map::Entry::Occupied(known) => known.get().clone(),
            hash_map::Entry::Vacant(place) => place.insert(read(file)?).clone(),
        })
    }
}

/// The name of the member whose data starts at `offset`. `None` in a BSD archive, where the name
/// lies between the header and the data.
fn read_member_name(archive: &[u8], offset: u64) -> Option<PathBuf> {
    let header_offset = offset.checked_sub(size_of::<object::archive::Header>() as u64)?;
    let member = ArchiveFile::parse(archive)
        .ok()?
        .member(ArchiveOffset(header_offset))
        .ok()?;
    Some(OsStr::from_bytes(member.name()).into())
}

/// Reports the file's symbols, and keeps nothing.
pub fn list_only(host: &Host, file: &InputFile, fat: bool) -> Result<bool> {
    let Some(input) = open(file, &read(file)?, fat)? else {
        return Ok(false);
    };
    host.add_symbols(file, input.symbols().iter().map(entry))
        .map(|_| true)
}

/// The linker's descriptor and its view of the file may both be gone when we need the bytes.
fn read(file: &InputFile) -> Result<Bytes> {
    os::read_open_file(&file.file).map_err(Error::io("read file", file.path))
}

fn open(file: &InputFile, contents: &Bytes, fat: bool) -> Result<Option<Input>> {
    // A member that runs past the end of its archive is still ours to complain about.
    let size = file
        .size
        .min((contents.len() as u64).saturating_sub(file.offset));
    let Some(bitcode) = contents
        .slice(file.offset, size)
        .and_then(|member| find_bitcode(&member, fat))
    else {
        return Ok(None);
    };
    if file.offset == 0 {
        return Input::new(file.path.as_os_str(), bitcode).map(Some);
    }
    let member = os::with_suffix(file.path, format!("(member at offset {})", file.offset));
    let mut input = Input::new(member.as_os_str(), bitcode)?;
    // Members may share a name, so it is the offset that tells them apart.
    let source = Path::new(OsStr::from_bytes(input.source_name()))
        .file_name()
        .unwrap_or_default();
    let name = os::with_suffix(
        &os::with_suffix(file.path, format!(".llvm.{}.", file.offset)),
        source,
    );
    input.set_name(name.into());
    Ok(Some(input))
}

fn kind(symbol: &Symbol) -> u8 {
    match (symbol.is_undefined(), symbol.is_weak()) {
        (true, true) => LDPK_WEAKUNDEF,
        (true, false) => LDPK_UNDEF,
        _ if symbol.common().is_some() => LDPK_COMMON,
        (false, true) => LDPK_WEAKDEF,
        (false, false) => LDPK_DEF,
    }
}

fn entry(symbol: &Symbol) -> Entry<'_> {
    Entry {
        name: symbol.name().into(),
        kind: kind(symbol),
        symbol_type: match symbol.is_executable() {
            _ if symbol.is_undefined() || symbol.ir_name().is_empty() => LDST_UNKNOWN,
            true => LDST_FUNCTION,
            false => LDST_VARIABLE,
        },
        visibility: match symbol.visibility() {
            Visibility::Default => LDPV_DEFAULT,
            Visibility::Hidden => LDPV_HIDDEN,
            Visibility::Protected => LDPV_PROTECTED,
        },
        size: 0,
        comdat: symbol.comdat(),
    }
}

/// mold does not parse versions in a plugin's names, and would keep `f@V` as the whole name of the
/// symbol that the object later defines. So it hears of `f@@V` as `f`, and of `f@V` by another name.
fn without_version(mut entry: Entry) -> Entry {
    if let Some(at) = entry.name.iter().position(|&byte| byte == b'@') {
        let (name, version) = entry.name.split_at(at);
        let ending: &[&[u8]] = if version.starts_with(b"@@") {
            &[]
        } else {
            &[b".version.", &version[1..]]
        };
        entry.name = [name, &ending.concat()].concat().into();
    }
    entry
}

/// What `--wrap` will turn the input's references into. gold does that only for native objects.
fn wrap_references(input: &Input, line: &CommandLine) -> Vec<(Vec<u8>, u8)> {
    let redirected = |symbol: &Symbol| match symbol.name().strip_prefix(b"__real_") {
        Some(name) if line.wrapped.contains(name) => Some(name.to_vec()),
        _ => line
            .wrapped
            .contains(symbol.name())
            .then(|| [b"__wrap_", symbol.name()].concat()),
    };
    let references = input
        .symbols()
        .iter()
        .filter(|symbol| !line.wrapped.is_empty() && symbol.is_undefined());
    references
        .filter_map(|symbol| Some((redirected(symbol)?, kind(symbol))))
        .collect()
}
