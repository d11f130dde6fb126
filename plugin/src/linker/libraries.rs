//! The libraries that bitcode asks for with `#pragma comment(lib)`.
//!
//! A plugin can add only native files, and only after symbols are resolved: too late for a library
//! that holds bitcode or calls back into it. So the linker is started again with the libraries on
//! its command line. All that is lost is the time that it took to read symbols.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use ingot_lto::Result;
use rustc_hash::FxHashSet;

use super::claim::Claimed;
use super::command_line::CommandLine;
use super::host::Host;
use super::restart::Restart;

/// Returns only if the command line has every library that `files` ask for and that can be found.
pub fn restart_if_missing<'a>(
    host: &Host,
    files: impl Iterator<Item = &'a Claimed>,
    line: &CommandLine,
) -> Result<()> {
    let (mut seen, mut askers) = (FxHashSet::default(), FxHashSet::default());
    let (mut missing, mut unknown) = (Vec::new(), Vec::new());
    for file in files {
        for name in file.input.dependent_libraries() {
            askers.insert(file.path.as_path());
            if seen.insert(name) {
                match line.find_dependent_library(OsStr::from_bytes(name)) {
                    Some(path) => {
                        missing.extend(line.inputs.locate(&path).is_empty().then_some(path.into()))
                    }
                    None => unknown.push((file, OsStr::from_bytes(name))),
                }
            }
        }
    }
    if !missing.is_empty() {
        let opening = vec![OsString::from("--push-state"), "--no-whole-archive".into()];
        let added = [opening, missing, vec!["--pop-state".into()]].concat();
        let remedy = format!(
            "add `{}` to its command line",
            added.join(" ".as_ref()).display()
        );
        let (mut restart, position) = (Restart::new(line), position(line, &askers));
        restart.arguments.splice(position..position, added);
        return Err(restart.run(&remedy));
    }
    for (file, name) in unknown {
        host.warn(&format!(
            "{} asks for the library '{}', which was not found; add its folder with -L",
            file.input.name().display(),
            name.display()
        ));
    }
    Ok(())
}

/// The libraries go before the first `-l` that follows all who ask, and so before the C library.
fn position(line: &CommandLine, askers: &FxHashSet<&Path>) -> usize {
    let after_askers = line
        .inputs
        .list
        .iter()
        .rev()
        .take_while(|input| !askers.contains(input.path.as_path()));
    let next_library = after_askers.filter(|input| input.state.is_library).last();
    next_library.map_or(line.arguments.len(), |input| input.state.position)
}
