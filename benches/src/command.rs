//! Running other programs.

use anyhow::{Context, Result, ensure};
use std::process::{Command, Output};

/// Runs `command` to its end. A failure is an error that carries what the command printed.
pub fn run(command: &mut Command) -> Result<Output> {
    let program = command.get_program().display().to_string();
    let output = command
        .output()
        .with_context(|| format!("cannot run {program}; is it installed?"))?;
    ensure!(
        output.status.success(),
        "{program} failed ({}):\n{}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(output)
}
