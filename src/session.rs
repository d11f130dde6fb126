//! What all tasks of a running link share.

use std::rc::Rc;
use std::sync::Arc;

use crate::cache::{self, Address, Cache, Level};
use crate::config::parse_llvm_options;
use crate::distribute::Batch;
use crate::input::Validator;
use crate::llvm::{self, Context, PassPlugin, trace};
use crate::output::{self, Piece, Results};
use crate::report::{self, Reports};
use crate::schedule::{Scheduler, Work};
use crate::{Config, Error, LLVM, Object, Observer, Result, os};

/// The least bitcode that is worth a thread of its own, unless splitting is asked for.
const BYTES_PER_THREAD: usize = 16 << 10;

pub struct Session {
    pub config: Config,
    pub cache: Option<Cache>,
    pub plugins: Vec<PassPlugin>,
    pub scheduler: Arc<Scheduler>,
    pub results: Results,
    pub validator: Validator,
    /// The jobs for a distributor, if there is one.
    pub batch: Option<Batch>,
    /// Whether this is itself such a job.
    is_job: bool,
}

impl Session {
    /// A session for this many modules, of this many bytes in all.
    pub fn new(config: Config, modules: usize, bytes: usize) -> Result<Arc<Self>> {
        Self::create(config, modules, bytes, false)
    }

    /// A session for one job of a link that runs elsewhere.
    pub fn for_job(config: Config, bytes: usize) -> Result<Arc<Self>> {
        Self::create(config, 1, bytes, true)
    }

    fn create(config: Config, modules: usize, bytes: usize, is_job: bool) -> Result<Arc<Self>> {
        if let Some(major) = config.llvm_version.filter(|&major| major != LLVM.major) {
            return Err(Error::BadOption {
                option: format!("llvm-version={major}"),
                cause: format!("this engine is for LLVM {}; drop the option", LLVM.major),
            });
        }
        // LLVM would only complain from deep inside a task, if at all.
        for file in config.code.files() {
            std::fs::File::open(&file).map_err(Error::io("open file", &file))?;
        }
        let plugins = config
            .code
            .pass_plugins
            .iter()
            .map(|path| load_plugin(path))
            .collect::<Result<_>>()?;
        // A pass plugin may bring options of its own.
        parse_llvm_options(&config.code.llvm_options)?;
        let is_split_on_request =
            config.code.partitions.is_some() || config.code.split_size.is_some();
        let most_tasks = if crate::split::needs_one_thread() {
            1
        } else if is_split_on_request {
            usize::MAX
        } else {
            modules + bytes / BYTES_PER_THREAD
        };
        let scheduler = Scheduler::new(&config, most_tasks)?;
        let batch = config
            .distributor
            .as_ref()
            .map(|distributor| Batch::new(&config, distributor));
        Ok(Arc::new(Self {
            batch: batch.transpose()?,
            is_job,
            cache: Cache::open(&config),
            plugins,
            scheduler,
            results: Results::default(),
            validator: Validator::default(),
            config,
        }))
    }

    /// Runs `first` and every task that follows from it, unless the cache has it all at `address`.
    pub fn run(
        self: &Arc<Self>,
        first: Work,
        address: Option<Address>,
        observer: &mut dyn Observer,
    ) -> Result<Vec<Object>> {
        output::into_objects(
            self.gather(first, address, observer)?,
            &self.config.code,
            |_| Vec::new(),
        )
    }

    /// As [`Self::run`], but stops at the pieces.
    pub fn gather(
        self: &Arc<Self>,
        first: Work,
        address: Option<Address>,
        observer: &mut dyn Observer,
    ) -> Result<Vec<Arc<Piece>>> {
        let reports = Reports::start(&self.config);
        let (pieces, outcome) = match self.lookup(Level::Link, address.as_ref()) {
            Some(pieces) => (
                pieces.into_iter().map(Arc::new).collect(),
                self.finish_jobs(Ok(())),
            ),
            None => {
                self.scheduler.spawn(vec![first]);
                let outcome = self.wait_for_tasks(observer);
                let outcome = self.finish_jobs(outcome).and(self.results.check_errors());
                let pieces = self.results.take();
                self.store(address.as_ref().filter(|_| outcome.is_ok()), &pieces);
                (pieces, outcome)
            }
        };
        pieces
            .iter()
            .flat_map(|piece| &piece.diagnostics)
            .for_each(|diagnostic| observer.diagnostic(diagnostic));
        outcome?;
        if let Some(folder) = &self.config.cache_dir {
            cache::prune_when_due(folder, &self.config.cache_policy);
        }
        reports.finish(&self.config, self.cache.as_ref(), observer)?;
        Ok(pieces)
    }

    /// A failure that damaged bitcode may have caused is reported as that of the damaged input.
    fn wait_for_tasks(&self, observer: &mut dyn Observer) -> Result<()> {
        let outcome = self.scheduler.wait(|status| {
            observer.progress(status.progress);
            self.validator.poll(status)
        });
        if let Err(Error::Task { module, .. }) = &outcome
            && (self.scheduler.has_fatal_error() || self.config.verify)
        {
            self.validator.validate_all(module.as_bytes())?;
        }
        outcome
    }

    fn finish_jobs(&self, so_far: Result<()>) -> Result<()> {
        match &self.batch {
            Some(batch) => batch.finish(so_far),
            None => so_far,
        }
    }

    /// Whether results may end up in a cache, ours or that of the link which sent the job.
    pub fn may_cache(&self) -> bool {
        self.cache.is_some() || self.is_job
    }

    /// A task for the scheduler, on a module with `weight` bytes of bitcode.
    pub fn work(
        self: &Arc<Self>,
        module: &[u8],
        weight: usize,
        run: impl FnOnce(&Arc<Self>) -> Result<()> + Send + 'static,
    ) -> Work {
        let (session, name) = (self.clone(), module.to_vec());
        let run = move || {
            let recording = report::record_thread(&session.config);
            let span = trace::span("Task", &name);
            let outcome = run(&session);
            drop(span);
            recording.into_iter().for_each(trace::Recording::hand_over);
            outcome
        };
        Work {
            module: module.to_vec(),
            weight,
            run: Box::new(run),
        }
    }

    pub fn context(&self) -> Rc<Context> {
        Context::new(self.config.keep_value_names)
    }

    pub fn lookup(&self, level: Level, address: Option<&Address>) -> Option<Vec<Piece>> {
        self.cache.as_ref()?.get(level, address?)
    }

    pub fn store(&self, address: Option<&Address>, pieces: &[Arc<Piece>]) {
        if let Some((cache, address)) = self.cache.as_ref().zip(address) {
            cache.put(address, pieces);
        }
    }
}

fn load_plugin(path: &std::path::Path) -> Result<PassPlugin> {
    let refuse = |cause| Error::BadOption {
        option: format!("load-pass-plugin={}", path.display()),
        cause,
    };
    if cfg!(feature = "static-llvm") {
        return Err(refuse("this build has its own copy of LLVM, which a plugin cannot share; install Ingot with LLVM=system".into()));
    }
    os::expose_library_at(llvm::process::code_address());
    // A bare name would be looked up among the system's libraries.
    PassPlugin::load(&std::path::absolute(path).map_err(Error::io("find", path))?).map_err(refuse)
}
