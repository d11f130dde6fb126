//! The benchmark's command. The library's documentation gives the method.

mod case;
mod chart;
mod executable;
mod figures;
mod link;
mod link_line;
mod options;
mod relink;
mod suites;
mod table;
mod targets;

use anyhow::{Context, Result, ensure};
use case::{Case, Setup};
use clap::Parser;
use figures::{Recorder, Results};
use ingot_bench::corpus::Corpus;
use options::{Action, Item, Options, Selection, Suite};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

fn main() -> ExitCode {
    let options = Options::parse();
    let outcome = match &options.action {
        Some(Action::Prepare(selection)) => prepare(selection).map(drop),
        None => measure(&options),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("ingot-bench: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// Compiles all that is selected, so that no compiler runs between timed links.
fn prepare(selection: &Selection) -> Result<(Corpus, Vec<Item>)> {
    let items = selection.items();
    ensure!(
        !items.is_empty(),
        "no link matches all of the filters; drop one"
    );
    let corpus = Corpus::open(selection.corpus.as_deref())?;
    for item in &items {
        let build = corpus.build(item.program, item.variant)?;
        if item.suites.contains(&Suite::Relink) {
            for edit in item.program.edits() {
                corpus.build_edited(&build, edit)?;
            }
        }
    }
    Ok((corpus, items))
}

fn measure(options: &Options) -> Result<()> {
    let plugin = find_plugin(options.plugin.as_ref().context("--plugin is missing")?)?;
    let tuned = options.tuned.as_deref().map(find_plugin).transpose()?;
    let (corpus, items) = prepare(&options.selection)?;
    let setup = Setup {
        store: corpus.folder().join("measured"),
        corpus,
        plugin,
        tuned,
        plugin_options: options.plugin_options.iter().map(Into::into).collect(),
        any_plugin: options.any_plugin,
        count_instructions: !options.no_instructions,
        runs: options.runs.get(),
        cores: std::thread::available_parallelism()?.get(),
    };
    fs::create_dir_all(&setup.store)?;

    let mut results = Results::default();
    for Item {
        program,
        variant,
        suites,
    } in items
    {
        let mut record = Recorder {
            results: &mut results,
            program,
            variant,
        };
        let case = Case::new(&setup, setup.corpus.build(program, variant)?)?;
        if let Err(error) = suites::run(&case, &suites, &mut record) {
            record.fail(&error);
        }
    }

    println!(
        "Cores: {}. Runs: {}, of which the fastest counts. Means are geometric, without `tiny`.\n\
         Speed-ups (x) are over LLVMgold, and plain ratios Ingot's over LLVMgold's; for llvm23, over rust-lld's.\n\
         Serial share = (cores × wall − CPU) / ((cores − 1) × CPU).\n",
        setup.cores, setup.runs
    );
    print!("{}", table::render(&results));
    ensure!(
        results.failures.is_empty(),
        "these failed:\n{}",
        results.failures.join("\n")
    );
    if let Some(path) = &options.chart {
        let svg = chart::draw(&results, setup.cores)?;
        fs::write(path, svg).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

/// The loader would search its own folders for a bare file name.
fn find_plugin(path: &Path) -> Result<PathBuf> {
    fs::canonicalize(path)
        .with_context(|| format!("cannot find the plugin {}; build it first", path.display()))
}
