//! Finds the damaged input behind a crash, a fatal error or a task that does not finish.
//!
//! Bitcode has no checksum, and LLVM's passes may crash or loop on invalid IR. Verifying every input
//! would slow every link by several percent, so inputs are verified only after such a failure, or
//! while the link makes no progress, and then within 1% of the time spent waiting.

use std::collections::VecDeque;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::Input;
use crate::llvm::{BitcodeFile, Context, Index, Load, Prevailing};
use crate::os::{self, crash};
use crate::schedule::{self, Status};
use crate::{Error, Result, llvm};

/// A link is stalled once no task has finished for this long.
const STALL_THRESHOLD: Duration = Duration::from_secs(1);
/// The bitcode that may be validated per second of a stall. That takes under 10 ms.
const BYTES_PER_STALLED_SECOND: f64 = 25e3;
/// The CPU time after which validating a file counts as an infinite loop: a base and a share for
/// each byte, both about 100 times what a valid file needs.
const BASE_CPU_LIMIT: Duration = Duration::from_secs(1);
const CPU_LIMIT_PER_BYTE: Duration = Duration::from_micros(25);
const POLL_INTERVAL: Duration = Duration::from_millis(50);

struct Candidate {
    name: Vec<u8>,
    file: Arc<BitcodeFile>,
}

/// The inputs of a link that have not been validated yet.
#[derive(Default)]
pub struct Validator(Mutex<State>);

#[derive(Default)]
struct State {
    candidates: VecDeque<Candidate>,
    /// The number of bytes that stalls have paid for.
    allowance: f64,
    last_poll: Option<Instant>,
}

impl Validator {
    pub fn add(&self, input: &Input) {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        state.candidates.push_back(Candidate {
            name: input.id().to_vec(),
            file: input.file.clone(),
        });
    }

    /// Called regularly while tasks run. Returns an error if it finds a damaged input.
    pub fn poll(&self, status: &Status) -> Result<()> {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let interval = state
            .last_poll
            .replace(Instant::now())
            .map(|it| it.elapsed());
        let has_crashed = crash::is_pending();
        if !has_crashed && status.time_since_progress < STALL_THRESHOLD {
            return Ok(());
        }
        state.allowance += interval.unwrap_or_default().as_secs_f64() * BYTES_PER_STALLED_SECOND;
        state.prioritize(&status.running_modules);
        if has_crashed {
            crash::finish_pending(state.validate_within(f64::INFINITY).err());
        }
        let allowance = state.allowance;
        state.validate_within(allowance)
    }

    /// Validates every remaining input, starting with any that is named `module`.
    pub fn validate_all(&self, module: &[u8]) -> Result<()> {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        state.prioritize(&[module.to_vec()]);
        state.validate_within(f64::INFINITY)
    }
}

impl State {
    fn prioritize(&mut self, modules: &[Vec<u8>]) {
        let candidates = self.candidates.make_contiguous();
        candidates.sort_by_key(|candidate| !modules.contains(&candidate.name));
    }

    fn validate_within(&mut self, allowance: f64) -> Result<()> {
        self.allowance = allowance;
        while let Some(next) = self
            .candidates
            .pop_front_if(|next| next.file.bytes().len() as f64 <= self.allowance)
        {
            crash::extend_pending();
            self.allowance -= next.file.bytes().len() as f64;
            let file = String::from_utf8_lossy(&next.name).into_owned();
            validate_on_thread(next).map_err(|cause| Error::DamagedInput { file, cause })?;
        }
        Ok(())
    }
}

/// Uses a thread that can be abandoned, since LLVM's reader and verifier may themselves loop or
/// report a fatal error.
fn validate_on_thread(candidate: Candidate) -> llvm::Result<()> {
    let size = u32::try_from(candidate.file.bytes().len()).unwrap_or(u32::MAX);
    let cpu_limit = BASE_CPU_LIMIT + CPU_LIMIT_PER_BYTE * size;
    let (sender, receiver) = mpsc::channel();
    let builder = thread::Builder::new().stack_size(schedule::STACK_BYTES);
    let Ok(thread) = builder.spawn(move || {
        let _stack = crash::SignalStack::install();
        let _working = crash::working_on(&candidate.name);
        let fatal_sender = sender.clone();
        let report = move |reason: &str| drop(fatal_sender.send(Err(reason.to_owned())));
        let _ = sender.send(schedule::with_fatal_handler(report, || {
            validate(&candidate)
        }));
    }) else {
        return Ok(());
    };
    while os::read_thread_cpu_time(&thread) < cpu_limit {
        match receiver.recv_timeout(POLL_INTERVAL) {
            Err(RecvTimeoutError::Timeout) => {}
            verdict => return verdict.unwrap_or(Ok(())),
        }
    }
    Err(format!(
        "LLVM cannot read it within {cpu_limit:.0?} of CPU time"
    ))
}

fn validate(Candidate { name, file }: &Candidate) -> llvm::Result<()> {
    for (position, info) in file.modules()?.into_iter().enumerate() {
        let context = Context::new(false);
        let module = file.load(position, name, &context, Load::Lazily)?;
        module.load_metadata()?;
        context.take_diagnostics();
        module.load_bodies()?;
        // Loading strips invalid debug info with a warning. Regular LTO does so only before it has
        // loaded any function.
        if let Some(warning) = context.take_diagnostics().pop().filter(|_| !info.thin) {
            return Err(warning.message.replace("ignoring ", ""));
        }
        module.verify().map_err(|report| {
            format!(
                "its IR is invalid ({})",
                report.lines().next().unwrap_or_default()
            )
        })?;
        if info.has_summary {
            // Walks every reference in the summary, which crashes on one that is dangling.
            let mut index = Index::new();
            index.add_summary(file, position, Some(name), &Prevailing::default())?;
            if info.thin && !index.modules().contains(&name.as_slice()) {
                return Err("its summary describes no module".into());
            }
            let guids = Vec::from_iter(module.globals().iter().map(|global| global.guid()));
            index.compute_liveness(&guids, &guids, &[], true);
        }
    }
    Ok(())
}
