//! Finding cases, and running one in a directory of its own.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, bail, ensure};
use libtest_mimic::Completion;
use tempfile::TempDir;

use super::matrix::Variant;
use super::stage::{ROOT, Stage};

const DEFAULT_TIMEOUT_SECONDS: &str = "120";
const SKIPPED: i32 = 77;
const TIMED_OUT: i32 = 124;
const LOG_LINES_SHOWN: usize = 30;

/// One script in one variant, on one engine.
pub struct Case {
    pub name: String,
    script: PathBuf,
    variant: Variant,
    llvm_major: u32,
    timeout_seconds: String,
}

impl Case {
    /// The cases in `tests/SUITE/TOPIC/NAME.sh`, in order of name.
    pub fn find_all(suite: &str, stage: &Stage) -> Result<Vec<Self>> {
        let suite = Path::new(ROOT).join("tests").join(suite);
        let mut cases = Vec::new();
        for topic in entries(&suite)? {
            for script in entries(&topic)? {
                if script
                    .extension()
                    .is_some_and(|extension| extension == "sh")
                {
                    let name = script.strip_prefix(&suite)?.with_extension("");
                    let variants = Self::variants_of(&name, &script, stage);
                    cases.extend(variants.with_context(|| script.display().to_string())?);
                }
            }
        }
        Ok(cases)
    }

    fn variants_of(name: &Path, script: &Path, stage: &Stage) -> Result<Vec<Self>> {
        let text = fs::read_to_string(script)?;
        let directive = |key| {
            let mut header = text.lines().take_while(|line| line.starts_with('#'));
            header.find_map(|line| line.strip_prefix(key))
        };
        let matrix = directive("# matrix: ");
        let timeout_seconds = directive("# timeout: ").unwrap_or(DEFAULT_TIMEOUT_SECONDS);
        let engines = directive("# engines: ");
        let runs_all_variants = env::var("INGOT_TEST_MATRIX").is_ok_and(|value| value == "all");
        let mut cases = Vec::new();
        for &llvm_major in stage.llvm_dirs.keys() {
            if engines.is_some_and(|engines| !engines.contains(&llvm_major.to_string())) {
                continue;
            }
            let variants = Variant::all_in(matrix.unwrap_or_default())?.into_iter();
            let is_first_engine = cases.is_empty();
            let variants = variants
                .filter(|variant| runs_all_variants || variant.is_in_short_matrix(is_first_engine));
            cases.extend(variants.map(|variant| Self {
                name: match matrix {
                    Some(_) => format!("{}/{}@{llvm_major}", name.display(), variant.name()),
                    None => format!("{}@{llvm_major}", name.display()),
                },
                script: script.into(),
                variant,
                llvm_major,
                timeout_seconds: timeout_seconds.into(),
            }));
        }
        Ok(cases)
    }

    /// Runs the case. A failed case's directory is kept.
    pub fn run(&self, stage: &Stage) -> Result<Completion> {
        let dir = TempDir::with_prefix("ingot-case-")?;
        self.run_in(dir.path(), stage).map_err(|error| {
            let log = fs::read(dir.path().join("log")).unwrap_or_default();
            let log = String::from_utf8_lossy(&log);
            let lines: Vec<_> = log.lines().collect();
            let tail = lines[lines.len().saturating_sub(LOG_LINES_SHOWN)..].join("\n");
            anyhow!("{error:#} (files kept in {})\n{tail}", dir.keep().display())
        })
    }

    fn run_in(&self, dir: &Path, stage: &Stage) -> Result<Completion> {
        let [work, tmp, skip_reason, faults] =
            ["work", "tmp", "skip-reason", "faults"].map(|name| dir.join(name));
        fs::create_dir(&work)?;
        fs::create_dir(&tmp)?;
        let log = File::create(dir.join("log"))?;
        // `timeout` ends the case's whole process group.
        let mut command = Command::new("timeout");
        stage.set_environment(&mut command, self.llvm_major)?;
        if self.variant.has_latest_linker {
            // Both clang and the wrapper look here first.
            command.env("COMPILER_PATH", stage.install_latest_linkers()?);
        }
        let status = command
            .args(["--kill-after=5", &self.timeout_seconds, "bash"])
            .arg(&self.script)
            .current_dir(work)
            .envs(self.variant.environment())
            .env("TMPDIR", &tmp)
            .env("SKIP_REASON_FILE", &skip_reason)
            .env("FAULTS_FILE", &faults)
            .stdin(Stdio::null())
            .stdout(log.try_clone()?)
            .stderr(log)
            .status()?;

        if let Ok(faults) = fs::read_to_string(faults) {
            bail!("{}", faults.trim_end());
        }
        match status.code() {
            Some(0) => {
                let litter = entries(&tmp)?;
                ensure!(litter.is_empty(), "left in TMPDIR: {litter:?}");
                Ok(Completion::Completed)
            }
            Some(SKIPPED) => {
                let reason = fs::read_to_string(skip_reason).context("a skip needs a reason")?;
                Ok(Completion::ignored_with(reason.trim_end()))
            }
            Some(TIMED_OUT) => bail!("timed out after {} s", self.timeout_seconds),
            _ => bail!("{status}"),
        }
    }
}

fn entries(dir: &Path) -> Result<Vec<PathBuf>> {
    let listing = fs::read_dir(dir).with_context(|| format!("cannot list {}", dir.display()))?;
    let paths = listing.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
