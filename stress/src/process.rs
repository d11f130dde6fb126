//! Running other programs.

use std::process::{Command, Output};

use anyhow::{Context, Result, ensure};

/// Runs `command` to its end. A failure is an error that has the command and what it said.
pub fn run(command: &mut Command) -> Result<Output> {
    let output = command.output();
    let output = output.with_context(|| format!("cannot run {command:?}; try `make deps-test`"))?;
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "{command:?}: {}\n{said}",
        output.status
    );
    Ok(output)
}
