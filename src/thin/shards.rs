//! The files of `thinlto-index-only`, from which a build system runs the backends itself.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::Result;
use crate::config::IndexOnly;
use crate::llvm::{Index, IndexFlag};
use crate::os::{create_parent, with_suffix, write_file};
use crate::resolve::{Commons, Member};

/// Writes the outputs of every input, since build systems expect them all.
///
/// `skipped` names the inputs that the linker looked at and left out.
pub fn write(
    options: &IndexOnly,
    index: &Index,
    members: &[Member],
    commons: &Commons,
    skipped: &[OsString],
) -> Result<()> {
    let mut inputs = members
        .iter()
        .filter(|member| member.thin)
        .map(Member::input);
    if let Some(input) = inputs.find(|input| !input.id().is_ascii()) {
        return Err(input.unusable(
            "LLVM garbles names that are not ASCII when it writes an index; \
             name the file by an ASCII path",
        ));
    }
    // An index has no place for a size, so the backend would make the variable too small.
    for member in members.iter().filter(|member| member.thin) {
        if let Some(name) = commons.to_enlarge_in(member).names().next() {
            return Err(member.input().unusable(format!(
                "another file has a larger or more aligned common symbol '{}', which \
                 thinlto-index-only cannot pass on; declare it alike everywhere, or use -fno-common",
                String::from_utf8_lossy(name)
            )));
        }
    }
    let mut list = Vec::new();
    for file in members.chunk_by(|one, other| Arc::ptr_eq(&one.file, &other.file)) {
        let name = file[0].input().id();
        if file.iter().any(|member| member.thin) {
            write_one(
                options,
                name,
                &index.shard(name),
                &index.import_sources(name),
            )?;
            list.extend(options.prefix.at_start(name));
            list.push(b'\n');
        } else if !options.thin_modules_only {
            write_one(options, name, &[], &[])?;
        }
    }
    let mut empty = Index::new();
    empty.set_flag(IndexFlag::Skipped);
    // A file that is named twice may be linked in one place and skipped in the other.
    let linked: FxHashSet<_> = members.iter().map(|member| member.input().id()).collect();
    for name in skipped
        .iter()
        .filter(|name| !linked.contains(name.as_bytes()))
    {
        write_one(options, name.as_bytes(), &empty.to_bitcode(), &[])?;
    }
    options
        .list_file
        .as_ref()
        .map_or(Ok(()), |path| write_file(path, &list))
}

fn write_one(options: &IndexOnly, name: &[u8], shard: &[u8], sources: &[&[u8]]) -> Result<()> {
    let stem = PathBuf::from(OsString::from_vec(options.prefix.at_start(name)));
    create_parent(&stem)?;
    write_file(&with_suffix(&stem, ".thinlto.bc"), shard)?;
    if options.imports_files {
        let lines: Vec<u8> = sources
            .iter()
            .flat_map(|source| [source, b"\n".as_slice()].concat())
            .collect();
        write_file(&with_suffix(&stem, ".imports"), &lines)?;
    }
    Ok(())
}
