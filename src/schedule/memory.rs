//! How much memory tasks may take together.

use std::path::Path;
use std::time::{Duration, Instant};

use crate::os::{read_available_memory, read_resident_memory};

/// What a task needs whatever its module: a context, a target machine and the passes.
const BYTES_PER_TASK: u64 = 16 << 20;
/// A module and its machine code take about this much for each byte of bitcode.
const BYTES_PER_BITCODE_BYTE: u64 = 30;
/// Below this, reading the system's figures would cost a small link more than it could save.
const ALWAYS_AFFORDABLE: u64 = 48 << 20;
/// Other processes, parallel links among them, allocate and free memory while this link runs.
const REFRESH_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Budget {
    /// The value of `memory-limit=`.
    fixed_limit: Option<u64>,
    /// The process's resident memory at the first measurement.
    baseline: Option<u64>,
    /// The latest measured limit, and its time.
    measurement: Option<(u64, Instant)>,
}

impl Budget {
    pub fn new(fixed_limit: Option<u64>) -> Self {
        Self {
            fixed_limit,
            ..Self::default()
        }
    }

    /// Whether this many tasks, with this much bitcode between them, may run at once.
    pub fn allows(&mut self, tasks: usize, bitcode_bytes: usize) -> bool {
        let estimate =
            tasks as u64 * BYTES_PER_TASK + bitcode_bytes as u64 * BYTES_PER_BITCODE_BYTE;
        match self.fixed_limit {
            Some(limit) => estimate <= limit,
            None => estimate <= ALWAYS_AFFORDABLE || estimate <= self.measure_limit("/".as_ref()),
        }
    }

    /// What is available now, plus what this link's tasks have already allocated.
    fn measure_limit(&mut self, root: &Path) -> u64 {
        if let Some((limit, time)) = self.measurement
            && time.elapsed() < REFRESH_INTERVAL
        {
            return limit;
        }
        let resident = read_resident_memory(root).unwrap_or(0);
        let allocated = resident.saturating_sub(*self.baseline.get_or_insert(resident));
        let limit = read_available_memory(root).map_or(u64::MAX, |it| it.saturating_add(allocated));
        self.measurement = Some((limit, Instant::now()));
        limit
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn the_limit_follows_other_processes_but_not_this_one() {
        let root = tempfile::tempdir().unwrap();
        let proc = root.path().join("proc");
        fs::create_dir_all(proc.join("self")).unwrap();
        let mut budget = Budget::new(None);
        for (available, resident, expected) in [(900, 50, 900), (700, 250, 900), (100, 250, 300)] {
            fs::write(
                proc.join("meminfo"),
                format!("MemAvailable: {available} kB"),
            )
            .unwrap();
            fs::write(proc.join("self/status"), format!("RssAnon:\t{resident} kB")).unwrap();
            assert_eq!(budget.measure_limit(root.path()), expected << 10);
            std::thread::sleep(REFRESH_INTERVAL);
        }
    }
}
