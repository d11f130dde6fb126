//! The links that each suite makes of a case, and the figures that it takes from them.

use crate::case::{Case, Linked, Linker};
use crate::executable::Executable;
use crate::figures::{Check, Figure, Recorder};
use crate::options::Suite;
use crate::relink;
use anyhow::{Result, ensure};
use ingot_bench::corpus::{Level, Program};
use std::collections::HashMap;

/// Links from nothing, timed in turn.
pub struct Cold {
    links: HashMap<Linker, Linked>,
    /// Ingot's link into an empty cache, if relinks are to follow.
    pub filling: Option<Linked>,
}

impl Cold {
    fn measure(case: &Case, suites: &[Suite]) -> Result<Self> {
        let (setup, is_tiny) = (case.setup, case.build.program == Program::Tiny);
        let mut linkers = vec![get_baseline(case), Linker::Ingot];
        if suites.contains(&Suite::Cold) && !case.build.variant.is_for_peer() {
            linkers.extend(setup.tuned.is_some().then_some(Linker::Tuned));
            linkers.extend((!setup.any_plugin).then_some(Linker::Ingot23));
            linkers.extend((!setup.any_plugin && is_tiny).then_some(Linker::EngineAlone));
        }
        let (mut links, mut filling) = (HashMap::new(), None);
        for _ in 0..case.runs() {
            for &linker in &linkers {
                let linked = case.link(linker, "cold", &[])?.after(links.remove(&linker));
                links.insert(linker, linked);
                if linker == Linker::Ingot && suites.contains(&Suite::Relink) {
                    filling = Some(relink::fill(case, linker)?.after(filling));
                }
            }
        }
        Ok(Self { links, filling })
    }

    pub fn llvmgold(&self) -> &Linked {
        &self.links[&Linker::LlvmGold]
    }

    pub fn ingot(&self) -> &Linked {
        &self.links[&Linker::Ingot]
    }

    fn speed_up(&self, of: Linker, over: Linker) -> Option<f64> {
        Some(self.links.get(&over)?.usage.wall_seconds / self.links.get(&of)?.usage.wall_seconds)
    }
}

/// The linker whose time and code Ingot's are divided by.
fn get_baseline(case: &Case) -> Linker {
    match case.build.variant.is_for_peer() {
        true => Linker::Peer,
        false => Linker::LlvmGold,
    }
}

pub fn run(case: &Case, suites: &[Suite], record: &mut Recorder) -> Result<()> {
    if !suites.contains(&Suite::Cold) && !suites.contains(&Suite::Relink) {
        // Nothing is timed, so links may share the cores.
        let (reference, ours) = rayon::join(
            || case.reference(),
            || case.link(Linker::Ingot, "cold", &[]),
        );
        let (reference, ours) = (reference?, ours?.executable);
        if suites.contains(&Suite::Exact) {
            exact(case, &reference, &ours, record);
        }
        if suites.contains(&Suite::Quality) {
            compare_code(case, Suite::Quality, &reference, &ours, record)?;
        }
        return Ok(());
    }
    let links = Cold::measure(case, suites)?;
    if suites.contains(&Suite::Cold) {
        cold(case, &links, record)?;
    }
    if suites.contains(&Suite::Exact) {
        exact(
            case,
            &links.llvmgold().executable,
            &links.ingot().executable,
            record,
        );
    }
    if let Some(filling) = &links.filling {
        relink::run(case, &links, filling, record)?;
    }
    Ok(())
}

fn cold(case: &Case, links: &Cold, record: &mut Recorder) -> Result<()> {
    let (theirs, ours) = (&links.links[&get_baseline(case)], links.ingot());
    let get_seconds = |linker| Some(links.links.get(&linker)?.usage.wall_seconds);
    let figures = [
        (Figure::LlvmGoldSeconds, get_seconds(Linker::LlvmGold)),
        (Figure::PeerSeconds, get_seconds(Linker::Peer)),
        (
            Figure::ChoiceSeconds,
            get_seconds(Linker::EngineAlone).map(|alone| ours.usage.wall_seconds - alone),
        ),
        (Figure::IngotSeconds, Some(ours.usage.wall_seconds)),
        (
            Figure::SpeedUp,
            links.speed_up(Linker::Ingot, Linker::LlvmGold),
        ),
        (
            Figure::TunedSpeedUp,
            links.speed_up(Linker::Tuned, Linker::LlvmGold),
        ),
        (
            Figure::OverPeer,
            links.speed_up(Linker::Ingot, Linker::Peer),
        ),
        (
            Figure::SpeedUp23,
            links.speed_up(Linker::Ingot23, Linker::LlvmGold),
        ),
        (
            Figure::SerialShare,
            ours.usage.serial_share(case.setup.cores),
        ),
        (
            Figure::Memory,
            Some(ours.usage.peak_mebibytes / theirs.usage.peak_mebibytes),
        ),
    ];
    for (figure, value) in figures {
        if let Some(value) = value {
            record.figure(Suite::Cold, figure, value);
        }
    }
    let (reference, ours) = (&theirs.executable, &ours.executable);
    if let Some(tuned) = links.links.get(&Linker::Tuned) {
        let memory = tuned.usage.peak_mebibytes / theirs.usage.peak_mebibytes;
        record.figure(Suite::Cold, Figure::TunedMemory, memory);
        record.check(
            Suite::Cold,
            Check::TunedBytes,
            same_bytes(ours, &tuned.executable),
        );
    }
    if case.build.variant.level == Level::Debug {
        record.figure(
            Suite::Cold,
            Figure::DebugSize,
            ours.debug_size as f64 / reference.debug_size as f64,
        );
        record.check(Suite::Cold, Check::Dwarf, ours.verify_debug_info());
    }
    compare_code(case, Suite::Cold, reference, ours, record)
}

fn compare_code(
    case: &Case,
    suite: Suite,
    reference: &Executable,
    ours: &Executable,
    record: &mut Recorder,
) -> Result<()> {
    record.figure(
        suite,
        Figure::TextSize,
        ours.text_size as f64 / reference.text_size as f64,
    );
    if case.setup.count_instructions {
        let store = &case.setup.store;
        let (theirs, ours) = rayon::join(
            || reference.instructions(store),
            || ours.instructions(store),
        );
        record.figure(suite, Figure::Instructions, ours? / theirs?);
    }
    Ok(())
}

fn exact(case: &Case, reference: &Executable, ours: &Executable, record: &mut Recorder) {
    let with = |option: &str| {
        anyhow::Ok(
            case.link(Linker::Ingot, option, &[option.into()])?
                .executable,
        )
    };
    let (exact, one_job) = rayon::join(|| with("exact-pipeline"), || with("jobs=1"));
    if let Ok(exact) = &exact
        && case.build.program != Program::Tiny
    {
        let same_code =
            with("no-pass-skipping").and_then(|unskipped| unskipped.compare_with(exact, "code"));
        record.check(
            Suite::Exact,
            Check::SplitInterface,
            ours.compare_with(exact, "interface"),
        );
        record.check(Suite::Exact, Check::SplitCode, same_code);
    }
    let same_text = exact.and_then(|exact| {
        let (size, expected) = (exact.text_size, reference.text_size);
        ensure!(
            exact.text_hash == reference.text_hash,
            ".text differs: {size} bytes against {expected}"
        );
        Ok(())
    });
    record.check(Suite::Exact, Check::ExactText, same_text);
    record.check(
        Suite::Exact,
        Check::OneJob,
        one_job.and_then(|one_job| same_bytes(ours, &one_job)),
    );
}

pub fn same_bytes(one: &Executable, other: &Executable) -> Result<()> {
    let part = if one.text_hash == other.text_hash {
        "outside"
    } else {
        "in"
    };
    ensure!(one.hash == other.hash, "the programs differ {part} .text");
    Ok(())
}
