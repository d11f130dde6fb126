//! The linker wrapper behind `ld.ingot`: puts Ingot's plugin on the command line and becomes the
//! real linker.

use std::convert::Infallible;
use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use ingot_cli::command_line::CommandLine;
use ingot_cli::installation::Installation;
use ingot_cli::linker::Linker;
use rustix::fs::{MemfdFlags, memfd_create};

fn main() -> ExitCode {
    let Err(error) = run();
    eprintln!("ld.ingot: error: {error:#}");
    ExitCode::FAILURE
}

fn run() -> Result<Infallible> {
    let mut args = env::args_os();
    let name = PathBuf::from(args.next().unwrap_or_default());
    let line = CommandLine::parse(ingot_args::expand_response_files(args)?);
    let linker = Linker::choose(&name, &line.target())?;
    let plugin = match line.chosen_plugin() {
        Some(plugin) => plugin.to_owned(),
        None => Installation::current()?.existing_plugin()?,
    };
    exec(&linker.path, &line.with_plugin(&plugin, linker.flavor))
        .with_context(|| format!("cannot run {}", linker.path.display()))
}

fn exec(linker: &Path, args: &[OsString]) -> io::Result<Infallible> {
    let error = Command::new(linker).args(args).exec();
    if error.kind() != io::ErrorKind::ArgumentListTooLong {
        return Err(error);
    }
    // The linker inherits this file, which has no name and so needs nobody to remove it.
    let mut file = File::from(memfd_create("arguments", MemfdFlags::empty())?);
    file.write_all(&ingot_args::join(args))?;
    let response_file = format!("@/proc/self/fd/{}", file.as_raw_fd());
    Err(Command::new(linker).arg(response_file).exec())
}
