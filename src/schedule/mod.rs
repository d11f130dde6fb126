//! Running a link's tasks on one pool, largest first, within the machine's cores and memory.
//!
//! A link always has one task running, on the slot that its own process stands for. Each further
//! one needs a free thread, room in the memory budget, and a token if there is a jobserver.

mod fatal;
mod memory;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::os::{crash, tokens};
use crate::{Config, Error, Progress, Result, panic_message};
pub use fatal::{catch_fatal_errors, with_fatal_handler};

/// LLVM recurses deeply. The stack is only address space until it is used.
pub const STACK_BYTES: usize = 64 << 20;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);
/// How often to look for a token. A thread that waited for one could not be stopped by a crash, and
/// would take back the tokens that the crash returns.
const TOKEN_INTERVAL: Duration = Duration::from_millis(5);

pub struct Work {
    /// The module to name if the task fails.
    pub module: Vec<u8>,
    /// The size of its bitcode, which stands for both its time and its memory.
    pub weight: usize,
    pub run: Box<dyn FnOnce() -> Result<()> + Send>,
}

/// What [`Scheduler::wait`] reports while tasks run.
pub struct Status {
    pub progress: Progress,
    /// The time since a task last started or finished.
    pub time_since_progress: Duration,
    pub running_modules: Vec<Vec<u8>>,
}

#[derive(Default)]
struct State {
    /// By weight and then by arrival, so the last is the next to run.
    queue: BTreeMap<(usize, Reverse<u64>), Work>,
    arrivals: u64,
    /// The module of each running task.
    running: Vec<Vec<u8>>,
    running_weight: usize,
    tokens: usize,
    progress: Progress,
    last_progress: Option<Instant>,
    budget: memory::Budget,
    has_failed: bool,
    has_fatal_error: bool,
    failure: Option<Error>,
}

pub struct Scheduler {
    state: Mutex<State>,
    finished: Condvar,
    pool: ThreadPool,
    has_jobserver: bool,
    exits_soon: bool,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Scheduler {
    /// `most_tasks` saves a small link from starting threads that it cannot use.
    pub fn new(config: &Config, most_tasks: usize) -> Result<Arc<Self>> {
        catch_fatal_errors();
        let threads = config
            .jobs
            .or_else(|| std::thread::available_parallelism().ok())
            .map_or(1, usize::from);
        let threads = threads.min(most_tasks).max(1);
        let pool = ThreadPoolBuilder::new()
            .num_threads(threads)
            .stack_size(STACK_BYTES)
            .thread_name(|number| format!("ingot worker {number}"))
            .start_handler(|_| crash::prepare_worker())
            .build()
            .map_err(|error| {
                Error::Link(format!(
                    "cannot start {threads} threads: {error}; lower jobs="
                ))
            })?;
        Ok(Arc::new(Self {
            state: Mutex::new(State {
                budget: memory::Budget::new(config.memory_limit),
                ..State::default()
            }),
            finished: Condvar::new(),
            pool,
            has_jobserver: threads > 1 && tokens::connect(),
            exits_soon: config.exits_soon,
        }))
    }

    /// Queues tasks. Returns false if the link has failed, in which case they never run.
    pub fn spawn(self: &Arc<Self>, works: Vec<Work>) -> bool {
        let mut state = lock(&self.state);
        if state.has_failed {
            return false;
        }
        for work in works {
            state.arrivals += 1;
            state.progress.tasks += 1;
            let place = (work.weight, Reverse(state.arrivals));
            state.queue.insert(place, work);
        }
        self.dispatch(&mut state);
        true
    }

    /// Drops something large without making the link wait for that, if the process ends with it.
    pub fn discard(&self, value: impl Send + 'static) {
        if self.exits_soon {
            self.pool.spawn(move || drop(value));
        }
    }

    /// Whether no task is waiting to start.
    pub fn is_draining(&self) -> bool {
        lock(&self.state).queue.is_empty()
    }

    /// Whether LLVM reported a fatal error in a task.
    pub fn has_fatal_error(&self) -> bool {
        lock(&self.state).has_fatal_error
    }

    /// Waits for all tasks, and calls `tick` now and then meanwhile. The first failure is the result.
    /// An error from `tick` ends the wait at once, since a running task may never finish.
    pub fn wait(self: &Arc<Self>, mut tick: impl FnMut(&Status) -> Result<()>) -> Result<()> {
        let is_busy =
            |state: &mut State| !state.running.is_empty() && !(self.exits_soon && state.has_failed);
        let interval = if self.has_jobserver {
            TOKEN_INTERVAL
        } else {
            PROGRESS_INTERVAL
        };
        let mut last_tick = Instant::now();
        loop {
            let waited = self
                .finished
                .wait_timeout_while(lock(&self.state), interval, is_busy);
            let (mut state, timeout) = waited.unwrap_or_else(PoisonError::into_inner);
            if !timeout.timed_out() {
                tokens::release(std::mem::take(&mut state.tokens));
                return state.failure.take().map_or(Ok(()), Err);
            }
            self.dispatch(&mut state);
            if last_tick.elapsed() < PROGRESS_INTERVAL {
                continue;
            }
            last_tick = Instant::now();
            let status = Status {
                progress: state.progress,
                time_since_progress: state
                    .last_progress
                    .map_or(Duration::ZERO, |time| time.elapsed()),
                running_modules: state.running.clone(),
            };
            drop(state);
            if let Err(error) = tick(&status) {
                let mut state = lock(&self.state);
                state.has_failed = true;
                tokens::release(std::mem::take(&mut state.tokens));
                let cancelled = std::mem::take(&mut state.queue);
                drop((state, cancelled));
                return Err(error);
            }
        }
    }

    /// Starts what may start, and takes or returns tokens to match.
    fn dispatch(self: &Arc<Self>, state: &mut State) {
        while let Some(next) = state.queue.last_entry() {
            let running = state.running.len();
            if running > 0 {
                let weight = state.running_weight + next.get().weight;
                if running == self.pool.current_num_threads()
                    || !state.budget.allows(running + 1, weight)
                {
                    break;
                }
                if self.has_jobserver && state.tokens < running {
                    if !tokens::try_take() {
                        break;
                    }
                    state.tokens += 1;
                }
            }
            let (work, scheduler) = (next.remove(), self.clone());
            state.running.push(work.module.clone());
            state.last_progress = Some(Instant::now());
            state.running_weight += work.weight;
            self.pool.spawn(move || scheduler.run(work));
        }

        let spare = state
            .tokens
            .saturating_sub(state.running.len().saturating_sub(1));
        tokens::release(spare);
        state.tokens -= spare;
    }

    fn run(self: Arc<Self>, work: Work) {
        let Work {
            module,
            weight,
            run,
        } = work;
        let (scheduler, name) = (self.clone(), module.clone());
        let abandon = move |reason: &str| {
            lock(&scheduler.state).has_fatal_error = true;
            let cause = format!("LLVM cannot go on: {reason}");
            let error = crash::with_module_name(|culprit| Error::task(culprit)(cause));
            scheduler.finish(&name, weight, Err(error));
        };
        let outcome = {
            let _working = crash::working_on(&module);
            with_fatal_handler(abandon, || catch_unwind(AssertUnwindSafe(run)))
        };
        let outcome =
            outcome.unwrap_or_else(|panic| Err(Error::task(&module)(panic_message(&*panic))));
        self.finish(&module, weight, outcome);
    }

    fn finish(self: &Arc<Self>, module: &[u8], weight: usize, outcome: Result<()>) {
        let mut state = lock(&self.state);
        if let Some(index) = state.running.iter().position(|running| running == module) {
            state.running.swap_remove(index);
        }
        state.last_progress = Some(Instant::now());
        state.running_weight -= weight;
        state.progress.done += 1;
        let mut cancelled = BTreeMap::new();
        if let (Err(error), false) = (outcome, state.has_failed) {
            (state.has_failed, state.failure) = (true, Some(error));
            cancelled = std::mem::take(&mut state.queue);
        }
        self.dispatch(&mut state);
        drop((state, cancelled));
        self.finished.notify_all();
    }
}
