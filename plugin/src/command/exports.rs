//! The functions that the `ingot` command calls.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char};
use std::io::{self, Write};

use anyhow::{Result, bail};
use ingot_lto::config::reference;

use super::{backend, cache, run};
use crate::boundary::{attempt, c_string};

/// Runs a subcommand and ends the process. `line` is its name and arguments, as a response file.
#[unsafe(no_mangle)]
unsafe extern "C" fn ingot_run_command(line: *const c_char) -> ! {
    // SAFETY: the caller passes a terminated string.
    let line = unsafe { CStr::from_ptr(line) }.to_bytes();
    let outcome = attempt(|| Ok(dispatch(line))).unwrap_or_else(|panic| Err(panic.into()));
    if let Err(error) = &outcome {
        let _ = writeln!(io::stderr(), "ingot: error: {error:#}");
    }
    ingot_lto::os::exit(outcome.is_err().into())
}

fn dispatch(line: &[u8]) -> Result<()> {
    let mut arguments = ingot_args::split(line);
    match arguments.remove(0).to_str() {
        Some("run") => run::run(arguments)?,
        Some("backend") => backend::run(arguments)?,
        Some("cache") => cache::run(arguments)?,
        _ => bail!("the engine is from another version of Ingot; install Ingot again"),
    }
    Ok(io::stdout().flush()?)
}

/// The reference of the plugin's options. The string is never freed.
#[unsafe(no_mangle)]
extern "C" fn ingot_get_option_reference(as_markdown: bool) -> *const c_char {
    let text = match as_markdown {
        true => reference::markdown(),
        false => reference::plain_text(),
    };
    c_string(text).into_raw()
}
