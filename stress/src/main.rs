//! Links random programs in many ways, and compares each with its build without LTO.
//!
//! A seed fixes a program and all its links, so `--seed N --links 1` with the same `--ways` repeats
//! a failure.

mod build;
mod compare;
mod generate;
mod template;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Parser;
use fastrand::Rng;
use tempfile::TempDir;

use build::{Build, Form};
use compare::Comparison;

/// One seed in this many is Csmith's.
const CSMITH_EVERY: u64 = 8;

/// One seed in this many gives a program that is large enough to be split by default.
const PADDED_EVERY: u64 = 4;

#[derive(Parser)]
#[command(about)]
struct Arguments {
    /// The plugin to test.
    #[arg(long)]
    plugin: PathBuf,
    /// The seed of the first program. Later ones count up from it.
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Start no further program after this many links.
    #[arg(long, default_value_t = 5000)]
    links: usize,
    /// How many ways to link each program. Some are repeated with a cache.
    #[arg(long, default_value_t = 12)]
    ways: usize,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let plugin = std::path::absolute(&arguments.plugin)?;
    let (mut seed, mut links, mut failures, mut endless) = (arguments.seed, 0, 0, 0);
    while links < arguments.links {
        let folder = TempDir::with_prefix(format!("ingot-stress-{seed}-"))?;
        match try_seed(seed, folder.path(), &plugin, arguments.ways) {
            Ok(Some(count)) => links += count,
            Ok(None) => endless += 1,
            Err(error) => {
                println!(
                    "seed {seed}, kept in {}: {error:#}",
                    folder.keep().display()
                );
                // Counted so that the run ends even if nothing links.
                (failures, links) = (failures + 1, links + arguments.ways);
            }
        }
        seed += 1;
    }
    ensure!(
        failures == 0,
        "{failures} of the programs from seed {} to {seed} failed",
        arguments.seed
    );
    let programs = seed - arguments.seed - endless;
    println!(
        "{links} links of {programs} programs agree; {endless} more did not end; the next seed is {seed}"
    );
    Ok(())
}

/// Returns the number of links, or `None` if the program does not end.
fn try_seed(seed: u64, folder: &Path, plugin: &Path, ways: usize) -> Result<Option<usize>> {
    let rng = &mut Rng::with_seed(seed);
    let is_csmith = seed.is_multiple_of(CSMITH_EVERY);
    let is_padded = seed % PADDED_EVERY == 1;
    let sources = match is_csmith {
        true => generate::csmith(rng, folder)?,
        false => generate::from_templates(rng, is_padded),
    };
    let build = Build::compile(rng, folder, &sources)?;
    let Some(mut comparison) = Comparison::new(&build, is_csmith)? else {
        return Ok(None);
    };
    for form in [Form::Full, Form::Thin] {
        comparison.compare_with_exact_pipeline(rng, plugin, form, is_padded)?;
    }
    // The other ways ask for splits, so padding would only slow them down.
    for _ in 0..if is_padded { 0 } else { ways } {
        comparison.try_one_way(rng, plugin, &folder.join("cache"))?;
    }
    Ok(Some(comparison.links))
}
