//! Links with a cache that the unedited program filled.

use crate::case::{Case, Linked, Linker};
use crate::figures::{Check, Figure, Recorder, geometric_mean};
use crate::options::Suite;
use crate::suites::{Cold, same_bytes};
use anyhow::{Context, Result, ensure};
use ingot_bench::command;
use ingot_bench::corpus::{Level, Mode};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Links the unedited program into an empty cache, which is then put aside for relinks.
pub fn fill(case: &Case, linker: Linker) -> Result<Linked> {
    let (cache, filled) = folders(case, linker);
    remove(&cache)?;
    remove(&filled)?;
    let linked = link_cached(case, linker, "filling", &cache)?;
    fs::create_dir_all(&cache)?;
    fs::rename(cache, filled)?;
    Ok(linked)
}

pub fn run(case: &Case, cold: &Cold, filling: &Linked, record: &mut Recorder) -> Result<()> {
    let uncached = cold.ingot();
    let fill_cost = filling.usage.wall_seconds / uncached.usage.wall_seconds;
    record.figure(Suite::Relink, Figure::FillCost, fill_cost);
    if case.build.variant.mode == Mode::Thin {
        fill(case, Linker::LlvmGold)?;
    }

    let (speed_up, unchanged) = race(case, cold, "unchanged")?;
    record.figure(Suite::Relink, Figure::Unchanged, speed_up);
    let same = [filling, &unchanged]
        .iter()
        .try_for_each(|cached| same_bytes(&cached.executable, &uncached.executable));
    record.check(Suite::Relink, Check::UnchangedBytes, same);

    let (mut speed_ups, mut seconds) = (Vec::new(), Vec::new());
    for (index, edit) in case.build.program.edits().iter().enumerate() {
        case.stage(&case.setup.corpus.build_edited(&case.build, edit)?)?;
        let (speed_up, edited) = race(case, cold, edit.name)?;
        ensure!(
            edited.executable.has_edit,
            "the relinked program lacks the edit to {}",
            edit.name
        );
        if edit.is_header() {
            record.figure(Suite::Relink, Figure::HeaderEdit, speed_up);
        } else {
            speed_ups.push(speed_up);
            seconds.push(edited.usage.wall_seconds);
        }
        // This check costs a whole link, so it is made once for each mode.
        if index == 0 && case.build.variant.level == Level::O2 {
            let uncached = case.link(Linker::Ingot, "edited-uncached", &[])?;
            record.check(
                Suite::Relink,
                Check::EditedBytes,
                same_bytes(&edited.executable, &uncached.executable),
            );
        }
    }
    record.figure(Suite::Relink, Figure::EditSeconds, geometric_mean(&seconds));
    record.figure(Suite::Relink, Figure::Edit, geometric_mean(&speed_ups));
    record.figure(
        Suite::Relink,
        Figure::WorstEdit,
        speed_ups.into_iter().fold(f64::INFINITY, f64::min),
    );
    Ok(())
}

/// Relinks the staged objects with both plugins in turn. Returns Ingot's speed-up and its link.
fn race(case: &Case, cold: &Cold, purpose: &str) -> Result<(f64, Linked)> {
    let (mut theirs, mut ours) = (None, None);
    for _ in 0..case.runs() {
        if case.build.variant.mode == Mode::Thin {
            theirs = Some(relink(case, Linker::LlvmGold, purpose)?.after(theirs));
        }
        ours = Some(relink(case, Linker::Ingot, purpose)?.after(ours));
    }
    let baseline = theirs.as_ref().unwrap_or(cold.llvmgold());
    let ours = ours.context("there were no runs")?;
    Ok((baseline.usage.wall_seconds / ours.usage.wall_seconds, ours))
}

fn relink(case: &Case, linker: Linker, purpose: &str) -> Result<Linked> {
    let (cache, filled) = folders(case, linker);
    remove(&cache)?;
    // Pruning goes by the files' times, which the copy must keep.
    command::run(Command::new("cp").arg("-a").arg(filled).arg(&cache))?;
    link_cached(case, linker, purpose, &cache)
}

fn link_cached(case: &Case, linker: Linker, purpose: &str, cache: &Path) -> Result<Linked> {
    let mut option = OsString::from("cache-dir=");
    option.push(cache);
    case.link(linker, purpose, &[option])
}

/// The cache that `linker` uses, and the copy of it as first filled.
fn folders(case: &Case, linker: Linker) -> (PathBuf, PathBuf) {
    (
        case.path(&format!("{linker:?}.cache")),
        case.path(&format!("{linker:?}.filled")),
    )
}

fn remove(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    Ok(())
}
