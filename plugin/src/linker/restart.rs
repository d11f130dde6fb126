//! Starting the linker again with other arguments, for what a plugin cannot ask of it.

use std::convert::Infallible;
use std::env;
use std::ffi::OsString;
use std::io::Write;
use std::os::fd::IntoRawFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use ingot_lto::{Error, Result, os};

use super::command_line::CommandLine;
use super::system;

pub struct Restart {
    pub arguments: Vec<OsString>,
    /// Variables to add to the environment.
    pub environment: Vec<(&'static str, OsString)>,
}

impl Restart {
    /// A restart that changes nothing yet.
    pub fn new(line: &CommandLine) -> Self {
        Self {
            arguments: line.arguments.clone(),
            environment: Vec::new(),
        }
    }

    /// Replaces the process. Returns only on failure; `remedy` tells the user how to do without it.
    pub fn run(self, remedy: &str) -> Error {
        let Err(error) = self.exec();
        Error::Link(format!("cannot start the linker again: {error}; {remedy}"))
    }

    fn exec(self) -> std::result::Result<Infallible, Box<dyn std::error::Error>> {
        // With response files expanded, the arguments may be more than the system takes.
        let response_file = share_with_restart(&ingot_args::join(&self.arguments))?;
        os::return_jobserver_tokens();
        let error = Command::new(env::current_exe()?)
            .arg0(env::args_os().next().unwrap_or_default())
            .arg(os::with_suffix("@".as_ref(), response_file))
            .envs(self.environment)
            .exec();
        Err(error.into())
    }
}

/// The path of an in-memory file with `contents`, which the restarted process inherits.
pub fn share_with_restart(contents: &[u8]) -> Result<PathBuf> {
    let directory = Path::new("/proc/self/fd");
    let file =
        system::memory_file(true).and_then(|mut file| file.write_all(contents).map(|()| file));
    let descriptor = file
        .map_err(Error::io("create a file in", directory))?
        .into_raw_fd();
    Ok(directory.join(descriptor.to_string()))
}
