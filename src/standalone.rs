//! Compiling one module outside a link, as a distributed build does.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use crate::backend::{self, Guidance, Job, Unit};
use crate::config::{Phase, Task};
use crate::distribute::ticket::{self, LinkFacts, Subject, Ticket};
use crate::llvm::{Context, Index, IndexFlag, Load, Module};
use crate::session::Session;
use crate::split::Limits;
use crate::{Bytes, Config, Diagnostic, Error, Input, Object, Observer, Result, os, thin};

/// What the module is, which decides the pipeline.
pub enum Source {
    /// A ThinLTO module, with the contents of the shard that an index-only link wrote for it.
    ///
    /// The input's name must be its path in the shard. Modules that it imports from are opened by
    /// their paths there.
    Shard(Bytes),
    /// A module that needs nothing from others, such as one taken from `.llvmbc`.
    Alone(Phase),
}

/// Compiles `input` into one object, or none if a hook stops it.
pub fn compile(
    mut config: Config,
    input: Input,
    source: Source,
    observer: &mut dyn Observer,
) -> Result<Option<Object>> {
    (
        config.code.keep_whole,
        config.code.partitions,
        config.code.split_size,
    ) = (true, None, None);
    config.distributor = None;
    crate::input::compatibility::check_input(&input, &config.code)?;
    let (name, size) = (input.id().to_vec(), input.bitcode().len());
    let session = Session::new(config, 1, 0)?;
    session.validator.add(&input);
    let work = session.work(&name, size, move |session| match source {
        Source::Shard(shard) if !shard.is_empty() => {
            with_shard(session, &input, &shard, 0, LinkFacts::default())
        }
        // The link found no summary in the module, so it is compiled as if there were no LTO.
        Source::Shard(_) => alone(session, &input, Phase::ThinLtoPostLink, false),
        Source::Alone(phase) => alone(session, &input, phase, true),
    });
    Ok(session.run(work, None, observer)?.pop())
}

/// Runs one job of a distributed link on the bitcode at `path`, and returns the contents of its
/// output file. `ticket` is the value of the job's `--ticket=`.
///
/// Warnings travel to the link in that file, so `observer` hears of them only if the job fails.
pub fn run_job(
    config: Config,
    path: &Path,
    shard: Option<Bytes>,
    ticket: &str,
    observer: &mut dyn Observer,
) -> Result<Vec<u8>> {
    let Ticket { place, subject, .. } = Ticket::parse(ticket)?;
    let (name, bytes) = (path.as_os_str().to_owned(), os::read_file(path)?);
    let size = bytes.len();
    let session = Session::for_job(config, size)?;
    let id = path.as_os_str().as_bytes();
    let work = match (subject, shard) {
        (Subject::Module(facts), Some(shard)) => {
            let input = Input::new(&name, bytes)?;
            session.validator.add(&input);
            session.work(id, size, move |session| {
                with_shard(session, &input, &shard, place.0, facts)
            })
        }
        (Subject::Partition { is_thin, hash }, _) if blake3::hash(&bytes) == hash => {
            let phase = if is_thin {
                Phase::ThinLtoPostLink
            } else {
                Phase::FullLtoPostLink
            };
            session.work(id, size, move |session| {
                let task = task(&name, phase, place);
                let unit = Unit::thin(session, task.clone(), 0, Limits::default());
                let (piece, outcome) = backend::partition::compile(&unit, task, bytes.to_vec())?;
                unit.deliver_all(vec![piece]);
                outcome
            })
        }
        _ => {
            return Err(Error::UnusableInput {
                file: path.display().to_string(),
                cause: "it is not what the link sent; check the distributor".into(),
            });
        }
    };
    let mut warnings = Vec::new();
    let pieces = session.gather(work, None, &mut |warning: &Diagnostic| {
        warnings.push(warning.clone())
    });
    if pieces.is_err() {
        warnings
            .iter()
            .for_each(|warning| observer.diagnostic(warning));
    }
    Ok(ticket::seal(&pieces?))
}

fn task(module: &OsStr, phase: Phase, (number, part): (usize, usize)) -> Task {
    Task {
        number,
        part,
        phase,
        module: module.to_owned(),
    }
}

fn start(session: &Arc<Session>, input: &Input, phase: Phase, module: Module) -> Result<Job> {
    let task = task(input.name(), phase, (0, 0));
    Job::first(Unit::thin(session, task, 0, Limits::default()), module)
}

fn load(input: &Input, context: &Rc<Context>, how: Load) -> Result<Module> {
    input.load(input.thin_module().unwrap_or(0), context, how)
}

fn alone(session: &Arc<Session>, input: &Input, phase: Phase, needs_checks: bool) -> Result<()> {
    let module = load(input, &session.context(), Load::Whole)?;
    module.update_public_type_tests(session.config.code.whole_program_visibility);
    // Without an index, ThinLTO's pipeline would take every check to pass.
    if needs_checks && phase == Phase::ThinLtoPostLink && crate::type_tests::any_checks(&module) {
        return Err(input.unusable("its type checks need the link's index; add -fthinlto-index="));
    }
    let index = Index::new();
    start(session, input, phase, module)?.run(|job| {
        let index = (phase == Phase::FullLtoPostLink).then_some(&index);
        backend::optimize(
            job,
            Guidance {
                index,
                ..Guidance::default()
            },
        )?
        .finish(None)
    })
}

fn with_shard(
    session: &Arc<Session>,
    input: &Input,
    shard: &[u8],
    number: usize,
    facts: LinkFacts,
) -> Result<()> {
    let mut index = Index::from_bitcode(shard).map_err(|cause| {
        input.unusable(format!("its index cannot be read: {cause}; link again"))
    })?;
    if index.has_flag(IndexFlag::Skipped) {
        let module = Module::new(c"", &session.context());
        module
            .set_triple(input.triple())
            .map_err(Error::task(input.id()))?;
        return start(session, input, Phase::ThinLtoPostLink, module)?
            .run(|job| backend::optimize(job, Guidance::default())?.finish(None));
    }
    if !index.modules().contains(&input.id()) {
        let mut names: Vec<_> = index
            .modules()
            .into_iter()
            .map(String::from_utf8_lossy)
            .collect();
        names.sort();
        let names = names.join(", ");
        return Err(input.unusable(format!(
            "its index knows only {names}; name the module exactly as the link did"
        )));
    }
    index.collect_definitions();
    if !session.config.code.assume_merged {
        index.import_everything(input.id());
    }

    let open = |name: &[u8], context: &Rc<Context>| {
        load(
            &Input::open(Path::new(OsStr::from_bytes(name)))?,
            context,
            Load::ForImport,
        )
    };
    let adjustments = thin::Adjustments {
        key: None,
        commons: facts.commons,
        type_constants: &facts.type_constants.into_iter().collect(),
    };
    let module = load(input, &session.context(), Load::Whole)?;
    let task = task(input.name(), Phase::ThinLtoPostLink, (number, 0));
    Job::first(Unit::thin(session, task, facts.tag, facts.limits), module)?
        .run(|job| thin::compile(job, &index, &adjustments, &open))
}
