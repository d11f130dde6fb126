//! The options of a link, from the kind of output, the command line and the environment.

use std::env;
use std::os::unix::ffi::OsStrExt;

use ingot_lto::config::{Options, Relocation};
use ingot_lto::{Error, Result};

use super::abi::{LDPO_DYN, LDPO_EXEC, LDPO_PIE, LDPO_REL};
use super::command_line::CommandLine;
use super::host::Host;

pub fn options(host: &Host, line: &CommandLine) -> Result<Options> {
    let mut options = Options::default();
    options.config.exits_soon = true;
    options.config.cache_dir = env::var_os("INGOT_CACHE_DIR")
        .filter(|folder| !folder.is_empty())
        .map(ingot_args::expand_home);
    let code = &mut options.config.code;
    // mold calls a relocatable output an executable.
    match if line.relocatable {
        LDPO_REL
    } else {
        host.output_kind
    } {
        LDPO_EXEC => code.relocation = Relocation::Static,
        LDPO_PIE | LDPO_DYN => code.relocation = Relocation::Pic,
        _ => {
            (code.function_sections, code.data_sections) = (false, false);
            code.relocatable = true;
        }
    }
    code.inline_type_constants =
        host.quirks.rejects_absolute_symbols && code.relocation != Relocation::Static;
    options.parse(host.options.iter().cloned())?;
    Ok(options)
}

/// Applies `INGOT_OPTIONS`. It comes last, so that it can override flags that are hard to change.
pub fn add_environment(options: &mut Options) -> Result<()> {
    let words = ingot_args::split(env::var_os("INGOT_OPTIONS").unwrap_or_default().as_bytes());
    options
        .parse(words)
        .map_err(|error| Error::Link(format!("in INGOT_OPTIONS: {error}")))
}
