//! `ingot-builder TARGET_DIRECTORY`: builds the loader and the engines into `TARGET_DIRECTORY/release`.

use std::process::ExitCode;

use anyhow::Context;

fn main() -> ExitCode {
    let outcome = std::env::args_os()
        .nth(1)
        .context("name Cargo's target directory")
        .and_then(|directory| ingot_builder::build_plugin(directory.as_ref()));
    if let Err(error) = &outcome {
        eprintln!("ingot-builder: error: {error:#}");
    }
    u8::from(outcome.is_err()).into()
}
