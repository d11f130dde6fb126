//! `ingot run`: a link without a linker, as `llvm-lto2 run` does it.

mod flags;
mod resolutions;

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::{Context, Result};
use ingot_lto::{Input, Link, find_bitcode, os};
use object::read::archive::ArchiveFile;

use super::front;
use flags::Request;
use resolutions::Resolutions;

pub fn run(arguments: Vec<OsString>) -> Result<()> {
    ingot_lto::guard_process();
    let request = Request::parse(arguments)?;
    let mut resolutions = Resolutions::parse(&request.resolutions, &request.inputs)?;
    let mut link = Link::new(request.config);
    for name in &request.inputs {
        let input = open(name)?;
        let mut resolved = resolutions.take(&input)?;
        for (symbol, resolution) in input.symbols().iter().zip(&mut resolved) {
            let name = OsStr::from_bytes(symbol.name());
            resolution.wrapped = request.wrapped.iter().any(|wrapped| wrapped == name);
            resolution.export_dynamic = request.exported.contains(name);
        }
        link.add(input, resolved)?;
    }
    resolutions.finish()?;
    for object in link.run(&mut front::print)? {
        let path = os::with_suffix(&request.output, format!(".{}", object.task));
        os::write_file(&path, &object.code)?;
    }
    Ok(())
}

/// Opens a file, or the archive member that the plugin calls `ARCHIVE.llvm.OFFSET.SOURCE`.
fn open(name: &OsStr) -> Result<Input> {
    let member = ingot_bitcode::parse_member_name(name);
    let Some((archive, offset)) = member.filter(|_| !Path::new(name).exists()) else {
        return Ok(Input::open(name.as_ref())?);
    };
    let bytes = os::read_file(archive)?;
    let bitcode = ArchiveFile::parse(&*bytes).ok().and_then(|archive| {
        let members = archive.members().map_while(Result::ok);
        let mut ranges = members.map(|member| member.file_range());
        let (_, size) = ranges.find(|(start, _)| *start == offset)?;
        find_bitcode(&bytes.slice(offset, size)?, true)
    });
    let bitcode = bitcode.with_context(|| {
        let archive = archive.display();
        format!("{archive} has no bitcode member at offset {offset}; link again with save-temps")
    })?;
    Ok(Input::new(name, bitcode)?)
}
