//! The differential test, for the end-to-end cases.

use std::path::PathBuf;

use clap::Parser;
use ingot_stress::differential::{Strictness, compare_outputs};

/// Compares the output of a split link with that of a link with exact-pipeline
#[derive(Parser)]
struct Arguments {
    strictness: Strictness,
    actual: PathBuf,
    expected: PathBuf,
}

fn main() -> std::process::ExitCode {
    let arguments = Arguments::parse();
    let outcome = compare_outputs(&arguments.actual, &arguments.expected, arguments.strictness);
    if let Err(error) = &outcome {
        eprintln!("{error:#}");
    }
    u8::from(outcome.is_err()).into()
}
