//! Running a linker, and what that costs.

use anyhow::{Context, Result, ensure};
use std::path::Path;
use std::process::Command;
use std::time::Instant;
use wait4::Wait4;

/// Settings of the user's shell, Make or Cargo that would give a link options, a cache, a limit
/// on its threads, or other libraries.
const UNFAIR_VARIABLES: [&str; 6] = [
    "INGOT_OPTIONS",
    "INGOT_CACHE_DIR",
    "MAKEFLAGS",
    "MFLAGS",
    "CARGO_MAKEFLAGS",
    "LD_LIBRARY_PATH",
];

#[derive(Clone, Copy, Debug)]
pub struct Usage {
    pub wall_seconds: f64,
    pub cpu_seconds: f64,
    pub peak_mebibytes: f64,
}

impl Usage {
    /// The times of the faster run, and the higher peak.
    pub fn merge(self, other: Self) -> Self {
        let faster = if other.wall_seconds < self.wall_seconds {
            other
        } else {
            self
        };
        Self {
            peak_mebibytes: self.peak_mebibytes.max(other.peak_mebibytes),
            ..faster
        }
    }

    /// The share of the work that ran on one core, by Amdahl's law. One core cannot tell.
    pub fn serial_share(self, cores: usize) -> Option<f64> {
        let p = cores as f64;
        let serial = (p * self.wall_seconds - self.cpu_seconds) / (p - 1.0);
        (cores > 1).then(|| (serial / self.cpu_seconds).clamp(0.0, 1.0))
    }
}

/// Runs `linker` to make `output`.
///
/// A child's peak memory starts at its parent's, so this process never loads a large file whole.
pub fn link(mut linker: Command, output: &Path) -> Result<Usage> {
    // An old output would cost the linker time to delete, and could pass for the new one.
    if output.exists() {
        std::fs::remove_file(output)?;
    }
    linker.arg("-o").arg(output).stdout(std::io::stderr());
    for variable in UNFAIR_VARIABLES {
        linker.env_remove(variable);
    }
    let name = linker.get_program().display().to_string();
    let start = Instant::now();
    let ended = linker
        .spawn()
        .with_context(|| format!("cannot run {name}"))?
        .wait4()?;
    let wall_seconds = start.elapsed().as_secs_f64();
    ensure!(ended.status.success(), "{name} failed ({})", ended.status);
    Ok(Usage {
        wall_seconds,
        cpu_seconds: (ended.rusage.utime + ended.rusage.stime).as_secs_f64(),
        peak_mebibytes: ended.rusage.maxrss as f64 / f64::from(1 << 20),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn usage(wall_seconds: f64, cpu_seconds: f64, peak_mebibytes: f64) -> Usage {
        Usage {
            wall_seconds,
            cpu_seconds,
            peak_mebibytes,
        }
    }

    #[test]
    fn serial_share_inverts_amdahls_law() {
        assert_eq!(usage(6.0, 10.0, 0.0).serial_share(2), Some(0.2));
        assert_eq!(usage(4.0, 10.0, 0.0).serial_share(4), Some(0.2));
        assert_eq!(usage(11.0, 10.0, 0.0).serial_share(2), Some(1.0));
        assert_eq!(usage(10.0, 10.0, 0.0).serial_share(1), None);
    }

    #[test]
    fn merged_runs_keep_the_best_time_and_the_worst_peak() {
        let merged = usage(2.0, 3.0, 90.0).merge(usage(1.0, 4.0, 80.0));
        assert_eq!(
            (
                merged.wall_seconds,
                merged.cpu_seconds,
                merged.peak_mebibytes
            ),
            (1.0, 4.0, 90.0)
        );
    }
}
