//! The job file of LLVM's DTLTO protocol.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

/// The jobs of one link.
#[derive(Deserialize)]
pub struct Manifest {
    pub common: Common,
    pub jobs: Vec<Job>,
}

/// What all jobs share.
#[derive(Deserialize)]
pub struct Common {
    /// The start of every command; the first word is the compiler.
    pub args: Vec<String>,
    #[serde(default)]
    pub inputs: Vec<String>,
}

/// One run of the compiler.
#[derive(Deserialize)]
pub struct Job {
    pub args: Vec<String>,
    /// The module, then for ThinLTO its index and the modules that it imports from.
    pub inputs: Vec<String>,
    /// The native object comes first.
    pub outputs: Vec<String>,
}

impl Manifest {
    /// Reads a job file, in which the compiler and each job's first input and output must exist.
    pub fn read(path: &Path) -> Result<Self> {
        let source = || format!("job file {}", path.display());
        Self::parse(&std::fs::read(path).with_context(source)?).with_context(source)
    }

    fn parse(text: &[u8]) -> Result<Self> {
        let manifest: Self = serde_json::from_slice(text)
            .context("expected the JSON that a linker writes for its DTLTO distributor")?;
        ensure!(
            !manifest.common.args.is_empty(),
            "common.args must name a compiler"
        );
        for (number, job) in (1..).zip(&manifest.jobs) {
            ensure!(
                !job.inputs.is_empty() && !job.outputs.is_empty(),
                "job {number} must have an input and an output"
            );
        }
        Ok(manifest)
    }
}
