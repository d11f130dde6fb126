//! Runs the end-to-end cases, `tests/cases/TOPIC/NAME.sh`, against a staged installation.
//!
//! `tests/README.md` says how to write and run one.

mod harness;

use std::process::ExitCode;
use std::sync::Arc;

use harness::case::Case;
use harness::stage::Stage;
use libtest_mimic::{Arguments, Trial};

fn main() -> anyhow::Result<ExitCode> {
    let arguments = Arguments::from_args();
    let suite = std::env::var("INGOT_TEST_SUITE").unwrap_or("cases".into());
    let stage = Arc::new(Stage::new()?);
    if !arguments.list {
        stage.install()?;
    }
    let trials = Case::find_all(&suite, &stage)?.into_iter().map(|case| {
        let stage = Arc::clone(&stage);
        Trial::ignorable_test(case.name.clone(), move || {
            case.run(&stage)
                .map_err(|error| format!("{error:#}").into())
        })
    });
    Ok(libtest_mimic::run(&arguments, trials.collect()).exit_code())
}
