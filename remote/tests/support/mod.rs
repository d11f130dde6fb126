//! What the tests against the mock and against BuildBox share.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Output;
use std::time::{Duration, Instant};

pub const DISTRIBUTOR: &str = env!("CARGO_BIN_EXE_ingot-remote");

pub fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

/// Takes a `--stats` file away, and returns how many jobs ran and how many were cache hits.
pub fn take_stats(path: &Path) -> (u64, u64) {
    let stats: serde_json::Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    std::fs::remove_file(path).unwrap();
    let count = |name: &str| stats[name].as_u64().unwrap();
    assert_eq!(count("jobs"), count("executed") + count("cache_hits"));
    (count("executed"), count("cache_hits"))
}

pub fn listing(directory: &Path) -> BTreeSet<PathBuf> {
    directory
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect()
}

pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "waited in vain");
        std::thread::sleep(Duration::from_millis(10));
    }
}
