//! The order of a link's stages, up to where its tasks run in parallel.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::backend::{self, Guidance, Job, MERGED, Settled, Step, Unit};
use crate::config::Flow;
use crate::llvm::{Index, IndexFlag, Module};
use crate::resolve::{Commons, Member, Records, Unified, units};
use crate::session::Session;
use crate::split::Limits;
use crate::stable_hash::stable_hash;
use crate::thin::{self, Lookahead, Summaries};
use crate::{Error, Result, regular};

/// The first task of a link. It queues the others as early as it can.
pub fn run(
    session: &Arc<Session>,
    members: &[Member],
    unified: Unified,
    skipped: &[OsString],
    lookahead: Lookahead,
) -> Result<()> {
    let code = &session.config.code;
    let (mut records, commons) = (Records::new(members)?, Commons::new(members));
    let summaries = Summaries::read(&session.config, members, &mut records, lookahead)?;
    let mut regular_units = BTreeMap::<_, Vec<_>>::from([(0, Vec::new())]);
    for member in members.iter().filter(|member| !member.thin) {
        regular_units.entry(member.unit).or_default().push(member);
    }
    let first_thin_task = units::get_task_number(1, code);
    let second_number = if code.partitions.is_some() {
        1
    } else {
        summaries.members.len() + regular_units.len()
    };
    let contents: Vec<_> = members
        .iter()
        .filter(|_| code.relocatable)
        .map(|member| member.input().content_hash())
        .collect();
    let start_regular = |unit, unit_members| -> Result<_> {
        let sources = regular::Sources {
            members: unit_members,
            records: &records,
            commons: &commons,
            unified,
        };
        let limits = Limits {
            wrapped: records.wrapped(),
        };
        let number = units::get_task_number(unit, code);
        let tag = stable_hash(&contents) ^ ((unit as u64) << 32);
        let unit = Unit::regular(session, number, second_number, tag, limits);
        let merged = Module::new(MERGED, &session.context());
        if let Some(first) = members.first() {
            merged
                .set_triple(first.input().triple())
                .map_err(Error::task(MERGED.to_bytes()))?;
        }
        Ok((Job::first(unit, merged)?, sources))
    };
    // These have no type tests, and so nothing to tell the thin link.
    for (unit, unit_members) in regular_units.split_off(&1) {
        let (job, sources) = start_regular(unit, unit_members)?;
        job.run(|job| {
            let settled = regular::merge(job, &sources, &summaries.index)?;
            compile_independently(job, create_own_index(&summaries.index), settled)
        })?;
    }

    let (job, sources) = start_regular(0, regular_units.remove(&0).unwrap_or_default())?;
    let mut thin = ThinHalf {
        session,
        summaries: Some(summaries),
        members,
        records: &records,
        commons: &commons,
        skipped,
        first_thin_task,
    };
    job.run(|job| link_regular(job, &sources, &mut thin))?;
    // A hook may have stopped regular LTO before it got that far.
    thin.start(FxHashMap::default())
}

fn link_regular(job: &Job, sources: &regular::Sources, thin: &mut ThinHalf) -> Step {
    let Some(summaries) = &thin.summaries else {
        return Ok(());
    };
    let (code, index) = (&job.config().code, &summaries.index);
    let settled = regular::merge(job, sources, index)?;
    if sources.members.is_empty() && !code.always_emit_regular {
        return Ok(());
    }

    if summaries.members.is_empty() || regular::informs_thin_link(&job.module, index) {
        let guidance = Guidance {
            index: Some(index),
            fills_index: !summaries.members.is_empty(),
            settled,
            ..Guidance::default()
        };
        let optimized = backend::optimize(job, guidance)?;
        thin.start(if code.inline_type_constants {
            regular::type_constants(&job.module)
        } else {
            FxHashMap::default()
        })?;
        return optimized.finish(None);
    }
    // The two halves have nothing to tell each other, so they overlap.
    let own_index = create_own_index(index);
    thin.start(FxHashMap::default())?;
    compile_independently(job, own_index, settled)
}

/// An empty index with the flags of `index` that the optimiser reads.
fn create_own_index(index: &Index) -> Index {
    let mut own_index = Index::new();
    if index.has_flag(IndexFlag::HotColdNew) {
        own_index.set_flag(IndexFlag::HotColdNew);
    }
    own_index
}

fn compile_independently(job: &Job, own_index: Index, settled: Settled) -> Step {
    backend::optimize(
        job,
        Guidance {
            index: Some(&own_index),
            settled,
            ..Guidance::default()
        },
    )?
    .finish(None)
}

/// ThinLTO, waiting for regular LTO to let it start.
struct ThinHalf<'a> {
    session: &'a Arc<Session>,
    /// Gone once it has started.
    summaries: Option<Summaries<'a>>,
    members: &'a [Member],
    records: &'a Records<'a>,
    commons: &'a Commons,
    skipped: &'a [OsString],
    first_thin_task: usize,
}

impl ThinHalf<'_> {
    /// Runs the thin link and queues the backends. Only the first call does anything.
    fn start(&mut self, type_constants: FxHashMap<Vec<u8>, u64>) -> Result<()> {
        let Some(mut summaries) = self.summaries.take() else {
            return Ok(());
        };
        let config = &self.session.config;
        let tags = summaries.tag_modules(config);
        if !summaries.members.is_empty() && summaries.link(config, self.records)? == Flow::Stop {
            return Ok(());
        }
        if let Some(options) = &config.index_only {
            thin::shards::write(
                options,
                &summaries.index,
                self.members,
                self.commons,
                self.skipped,
            )?;
            if !options.also_compile {
                return Ok(());
            }
        }
        let linked = thin::Linked {
            members: summaries.members.into_iter().cloned().collect(),
            index: summaries.index,
            tags,
            commons: self.commons.clone(),
            wrapped: self.records.wrapped(),
            type_constants,
        };
        thin::spawn(self.session, linked, self.first_thin_task);
        Ok(())
    }
}
