//! All symbols are read: run the engine, and give the linker what it made.

use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::{fs, io};

use ingot_lto::config::{Options, OutputKind};
use ingot_lto::{Error, Link, Object, Result, os};
use tempfile::TempDir;

use super::claim::Claims;
use super::command_line::CommandLine;
use super::commons::Commons;
use super::host::Host;
use super::late_symbols::{self, GeneratedSymbols, LinkedFile};
use super::placement::Placement;
use super::terminal::Terminal;
use super::undefined::UndefinedReferences;
use super::{libraries, objects, order, resolve, system};

/// Returns the directory of the objects, if the linker has yet to read them.
pub fn run(
    host: &Host,
    claims: Claims,
    options: &mut Options,
    line: &CommandLine,
) -> Result<Option<TempDir>> {
    let files = order::sort_in_link_order(host, line, claims.files);
    if files.is_empty() {
        warn_if_displaced(host, line);
        if options.output != OutputKind::Objects {
            end_without_linking(host, options)?;
        }
        return Ok(None);
    }
    if host.quirks.creates_output_early {
        os::crash::delete_on_crash(&host.output_name);
    }

    let mut undefined = UndefinedReferences::default();
    let resolutions = resolve::resolve(host, &files, line, &mut undefined)?;
    let linked = files.iter().zip(&resolutions);
    let linked = linked.filter_map(|(file, resolutions)| resolutions.as_ref().and(Some(file)));
    if !options.no_dependent_libraries && !line.relocatable {
        libraries::restart_if_missing(host, linked.clone(), line)?;
    }
    let placement = Placement::new(host, line, linked);
    if !options.replaces_link() {
        placement.restart_if_needed()?;
        placement.adapt_section_options(&mut options.config.code);
    }
    let commons = Commons::new(host, &files, &resolutions);
    let mut link = Link::new(options.configure(&host.output_name));
    link.use_lookahead(claims.lookahead);
    options
        .warnings
        .iter()
        .for_each(|warning| host.warn(&warning.message));
    let mut linked = Vec::new();
    for (file, resolutions) in files.into_iter().zip(resolutions) {
        let Some(resolutions) = resolutions else {
            link.skip(file.input.name().to_owned());
            continue;
        };
        // Build systems expect a fixed set of files from a run that does not link.
        let group = if options.replaces_link() {
            0
        } else {
            placement.get_group(linked.len())
        };
        linked.push(LinkedFile::new(&file, &resolutions));
        link.add_to_group(file.input, resolutions, group)?;
    }
    let mut objects = link.run(&mut Terminal::new(host, !options.no_progress))?;
    if !line.relocatable && !options.replaces_link() {
        let fat = !options.no_fat_objects && host.quirks.offers_fat_objects;
        let generated = GeneratedSymbols::read(&objects);
        late_symbols::restart_if_needed(
            host,
            line,
            &generated,
            &linked,
            &claims.late_symbols,
            fat,
        )?;
        undefined.report_on_failure(&generated.references, host.quirks);
    }
    objects
        .iter_mut()
        .for_each(|object| commons.mend(&mut object.code));
    add_objects(host, options, &placement, &objects)
}

fn add_objects(
    host: &Host,
    options: &Options,
    placement: &Placement,
    objects: &[Object],
) -> Result<Option<TempDir>> {
    let stem = options.object_stem(&host.output_name);
    let kept = stem.map(|stem| objects::keep(objects, &stem)).transpose()?;
    if options.replaces_link() {
        end_without_linking(host, options)?;
    }
    // The names of kept objects do not match a script's file patterns.
    let (directory, paths) = match kept.filter(|_| !placement.has_patterns()) {
        Some(paths) => (None, paths),
        None => {
            let named = objects
                .iter()
                .map(|object| (placement.get_object_name(&object.inputs), object));
            let (directory, paths) = objects::stage(&named.collect::<Vec<_>>(), &host.output_name)?;
            (Some(directory), paths)
        }
    };
    paths
        .iter()
        .try_for_each(|path| host.add_input_file(path))?;
    if let Some(library_directory) = &options.extra_library_path {
        host.set_extra_library_path(library_directory)?;
    }
    Ok(directory.filter(|_| !host.quirks.reads_objects_immediately))
}

/// gold and GNU ld give each file to the first plugin that claims it.
fn warn_if_displaced(host: &Host, line: &CommandLine) {
    let is_llvm_gold = |path: &&PathBuf| {
        path.canonicalize().is_ok_and(|real| {
            real.file_name()
                .is_some_and(|name| name.as_bytes().starts_with(b"LLVMgold"))
        })
    };
    if let Some(other) = line
        .plugins
        .split_last()
        .and_then(|(_, earlier)| earlier.iter().find(is_llvm_gold))
    {
        host.warn(&format!(
            "{} is loaded before Ingot and does all the LTO; link with -fuse-ld=ingot in place of -Wl,-plugin",
            other.display()
        ));
    }
}

fn end_without_linking(host: &Host, options: &Options) -> Result<()> {
    let output = &host.output_name;
    // Such an output stays empty unless a task writes to that name.
    let is_placeholder =
        host.quirks.creates_output_early && output.metadata().is_ok_and(|file| file.len() == 0);
    if (options.output == OutputKind::Nothing || is_placeholder) && output.is_file() {
        fs::remove_file(output).map_err(Error::io("delete", output))?;
    }
    let _ = io::Write::flush(&mut io::stdout());
    system::exit(0)
}
