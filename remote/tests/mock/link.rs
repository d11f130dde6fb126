//! A stand-in for a linker: a directory with modules and a job file.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::json;
use tempfile::TempDir;

use crate::support::{DISTRIBUTOR, listing, stderr, take_stats};

/// Too large for a batch, and for one chunk of a stream.
pub fn large() -> String {
    "0123456789".repeat(20_000)
}

pub struct Link {
    directory: TempDir,
    address: String,
    files: Vec<(PathBuf, PathBuf)>,
    pub environment: Vec<(&'static str, String)>,
}

impl Link {
    /// One job for each module, under absolute names that no other link has.
    pub fn new(address: &str, modules: &[&str]) -> Self {
        Self::with_compiler(address, modules, "/bin/true")
    }

    pub fn with_compiler(address: &str, modules: &[&str], compiler: &str) -> Self {
        let directory = TempDir::with_prefix("a \"link\" é ").unwrap();
        let mut jobs = Vec::new();
        let mut files = Vec::new();
        for (number, module) in modules.iter().enumerate() {
            let input = directory.path().join(format!("module{number}.bc"));
            let output = input.with_extension("o");
            fs::write(&input, [b"BC\xC0\xDE", module.as_bytes()].concat()).unwrap();
            jobs.push(
                json!({"args": [input, "-o", output], "inputs": [input], "outputs": [output]}),
            );
            files.push((input, output));
        }
        let manifest = json!({"common": {"args": [compiler], "inputs": []}, "jobs": jobs});
        let link = Self {
            directory,
            address: address.into(),
            files,
            environment: Vec::new(),
        };
        link.write("jobs.json", &manifest.to_string());
        link
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.directory.path().join(name), text).unwrap();
    }

    fn command(&self, options: &[&str]) -> Command {
        let mut command = Command::new(DISTRIBUTOR);
        command
            .current_dir(&self.directory)
            .env("INGOT_REMOTE_ADDRESS", &self.address)
            .env_remove("INGOT_REMOTE_HEADERS")
            .envs(self.environment.clone())
            .args(options)
            .args(["--stats=stats.json", "jobs.json"])
            .stderr(Stdio::piped());
        command
    }

    /// Checks every object, and returns the numbers of executed jobs and cache hits.
    pub fn succeed(&self, options: &[&str]) -> (u64, u64) {
        let before = listing(self.directory.path());
        let output = self.command(options).output().unwrap();
        assert!(output.status.success(), "{}", stderr(&output));
        for (input, output) in &self.files {
            let expected = [b"object of ", &fs::read(input).unwrap()[..]].concat();
            assert!(fs::read(output).unwrap() == expected, "{output:?} is wrong");
            fs::remove_file(output).unwrap();
        }
        let stats = take_stats(&self.directory.path().join("stats.json"));
        assert_eq!(listing(self.directory.path()), before);
        stats
    }

    /// Checks that the link ends in an error with this text and leaves nothing behind.
    pub fn fail(&self, options: &[&str], expected: &str) -> String {
        self.fail_during(options, expected, |_| {})
    }

    /// The same, with the distributor's process id handed to `meanwhile`.
    pub fn fail_during(
        &self,
        options: &[&str],
        expected: &str,
        meanwhile: impl FnOnce(u32),
    ) -> String {
        let before = listing(self.directory.path());
        let child = self.command(options).spawn().unwrap();
        meanwhile(child.id());
        let output: Output = child.wait_with_output().unwrap();
        let message = stderr(&output);
        assert!(
            matches!(output.status.code(), Some(1 | 2)),
            "{}: {message}",
            output.status
        );
        assert!(message.contains(expected), "{message}");
        assert_eq!(listing(self.directory.path()), before);
        message
    }
}
