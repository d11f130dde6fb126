//! `ingot-remote`: a distributor for LLVM's DTLTO protocol that runs a link's backend jobs on a
//! Remote Execution API server.
//!
//! The linker describes its jobs in a JSON file (`manifest`). Each job gets file names that are
//! the same in every link (`layout`, `index`) and becomes an action (`action`, `identity`). `link`
//! looks the actions up, uploads what the misses need (`storage`), runs them (`execution`), and
//! writes the outputs once every job has succeeded (`staging`).

mod action;
mod blob;
mod endpoint;
mod execution;
mod headers;
mod identity;
mod index;
mod layout;
mod link;
mod manifest;
mod options;
mod report;
mod retry;
mod server;
mod staging;
mod storage;
mod summaries;

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, bail};
use bazel_remote_apis::build::bazel::remote::execution::v2 as reapi;
use tokio::signal::unix::{SignalKind, signal};

use crate::headers::Headers;
use crate::options::Options;
use crate::report::report;

#[tokio::main(worker_threads = 2)]
async fn main() -> ExitCode {
    let options = Options::from_command_line();
    let headers = match Headers::collect(&options) {
        Ok(headers) => headers,
        Err(error) => return fail(&error, &Headers::default()),
    };
    // Losing the race drops the link, which removes its temporary files.
    let outcome = tokio::select! {
        biased;
        outcome = interruption() => outcome,
        outcome = link::distribute(&options, &headers) => outcome,
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => fail(&error, &headers),
    }
}

fn fail(error: &anyhow::Error, headers: &Headers) -> ExitCode {
    report(&format!("error: {error:#}"), headers);
    ExitCode::FAILURE
}

/// Fails when a signal arrives, or when the linker that would collect the outputs is gone.
async fn interruption() -> Result<()> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let linker = std::os::unix::process::parent_id();
    while std::os::unix::process::parent_id() == linker {
        tokio::select! {
            _ = interrupt.recv() => bail!("interrupted"),
            _ = terminate.recv() => bail!("terminated"),
            () = tokio::time::sleep(Duration::from_millis(250)) => {}
        }
    }
    bail!("the linker has exited")
}

#[cfg(test)]
mod tests {
    use proptest::test_runner::{Config, RngSeed};

    /// Property tests see the same cases on every run.
    pub fn seeded() -> Config {
        Config {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Config::default()
        }
    }
}
