//! `ingot cache`, whose command line the `ingot` command has checked.

use std::ffi::OsString;
use std::io::{self, Write};

use anyhow::{Context, Result, anyhow, bail};
use ingot_lto::cache;

/// `arguments` are the action, the cache's directory, and for `prune` the policy.
pub fn run(arguments: Vec<OsString>) -> Result<()> {
    let [action, directory, policy @ ..] = arguments.as_slice() else {
        bail!("name an action and a directory");
    };
    let directory = &ingot_args::expand_home(directory);
    let (verb, usage) = match action.to_str() {
        Some("prune") => {
            let text = policy.first().context("name a policy")?.to_string_lossy();
            let policy = text.parse();
            let policy = policy.map_err(|cause| anyhow!("invalid --policy '{text}': {cause}"))?;
            ("deleted", cache::prune(directory, &policy)?)
        }
        Some("clear") => ("deleted", cache::clear(directory)?),
        _ => ("holds", cache::usage(directory)?),
    };
    let (entries, bytes) = (usage.files, usage.bytes);
    let noun = if entries == 1 { "entry" } else { "entries" };
    Ok(writeln!(
        io::stdout(),
        "{verb} {entries} {noun}, {bytes} bytes"
    )?)
}
