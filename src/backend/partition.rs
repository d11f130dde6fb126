//! The task of one partition, which reaches its thread as bitcode.

use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use super::{Job, Unit, emit, optimize};
use crate::cache::key::LevelKey;
use crate::cache::{Checksums, Level};
use crate::config::{Phase, Task};
use crate::distribute::Order;
use crate::distribute::ticket::{Subject, Ticket};
use crate::llvm::{Module, trace};
use crate::output::{Piece, dwo_path};
use crate::report::PARTITION_SPAN;
use crate::split::{self, Moment, Plan, Sharing};
use crate::{Error, Result};

pub(super) fn choose_sharing(job: &Job) -> Result<Sharing> {
    let (phase, suffix) = (job.task.phase, job.unit.suffix());
    Ok(Sharing::new(
        job.config(),
        phase,
        &job.module,
        job.machine()?,
        suffix,
    ))
}

/// Cuts the job's module up. Each partition is queued as soon as it is written.
pub(super) fn spawn<'j>(job: &'j Job, plan: Plan<'j>, moment: Moment) -> Result<()> {
    let _span = trace::span("Split", "");
    let session = &job.unit.session;
    // The head has left much freed memory, which the threads that take partitions cannot reuse.
    crate::os::heap::return_free_memory();
    let checksums = Arc::new(Checksums::new(job.module.source_checksums()));
    // A distributor's workers would not have the files.
    let may_read_files = session.batch.is_some() && emit::reads_files(&job.module);
    job.unit.expect(plan.len());
    let manifest = split::extract(
        &job.module,
        plan,
        moment,
        &choose_sharing(job)?,
        |number, bitcode| {
            let (unit, checksums) = (job.unit.clone(), checksums.clone());
            let work = session.work(job.task.module.as_bytes(), bitcode.len(), move |_| {
                run(&unit, number, bitcode, &checksums, may_read_files)
            });
            session.scheduler.spawn(vec![work])
        },
    );
    job.unit.set_manifest(manifest);
    Ok(())
}

fn run(
    unit: &Arc<Unit>,
    number: usize,
    bitcode: Vec<u8>,
    checksums: &Checksums,
    may_read_files: bool,
) -> Result<()> {
    let _span = trace::span(PARTITION_SPAN, "");
    let (session, task) = (&unit.session, unit.partition_task(number));
    let address = session.cache.as_ref().map(|cache| {
        let dwo = dwo_path(&session.config.code, task.number, task.part);
        cache.address_of_bitcode(
            &bitcode,
            checksums,
            LevelKey::Partition {
                phase: task.phase,
                dwo_path: dwo.as_ref().map(|path| path.as_os_str().as_bytes()),
            },
        )
    });
    let cached = session.lookup(Level::Partition, address.as_ref());
    let cached = cached.and_then(|mut pieces| pieces.pop());
    let deliver = {
        let (unit, task) = (unit.clone(), task.clone());
        let address = address.filter(|_| cached.is_none());
        move |mut piece: Piece| {
            (piece.number, piece.part) = (task.number, task.part);
            let piece = Arc::new(piece);
            unit.session
                .store(address.as_ref(), std::slice::from_ref(&piece));
            unit.deliver(number + 1, piece);
        }
    };
    if let Some(piece) = cached {
        deliver(piece);
        return Ok(());
    }
    if let Some(batch) = session.batch.as_ref().filter(|batch| batch.runs_ingot)
        && !(may_read_files && emit::reads_files(&load(unit, &task, &bitcode)?))
        && let Some(ticket) = ticket(unit, &task, &bitcode)
    {
        let path = batch
            .folder
            .path_of(&format!("task{}-part{number}.bc", unit.task.number));
        batch.folder.write(&path, &bitcode)?;
        let deliver = move |mut pieces: Vec<Piece>| deliver(pieces.swap_remove(0));
        batch.place(Order::for_ingot(
            &task.module,
            bitcode.len(),
            vec![path],
            ticket,
            deliver,
        ));
        return Ok(());
    }
    let (piece, outcome) = compile(unit, task, bitcode)?;
    deliver(piece);
    outcome
}

fn ticket(unit: &Unit, task: &Task, bitcode: &[u8]) -> Option<String> {
    let subject = Subject::Partition {
        is_thin: task.phase == Phase::ThinLtoPostLink,
        hash: blake3::hash(bitcode).into(),
    };
    Ticket::new(&unit.session.config, task, subject).to_argument()
}

fn load(unit: &Unit, task: &Task, bitcode: &[u8]) -> Result<Module> {
    let _span = trace::span("Load partition", "");
    let name = task.module.as_bytes();
    Module::from_part(bitcode, name, &unit.session.context()).map_err(Error::task(name))
}

/// Takes a partition from where the split left it to its object.
pub fn compile(unit: &Arc<Unit>, task: Task, bitcode: Vec<u8>) -> Result<(Piece, Result<()>)> {
    let module = load(unit, &task, &bitcode)?;
    drop(bitcode);
    let received = split::receive(&module);
    Ok(Job::partition(unit.clone(), task, module)?.perform(|job| {
        if received.moment == Moment::BeforeTail {
            optimize::run_tail(job, &received)?;
        }
        emit::emit(job, None, Some(&received))
    }))
}
