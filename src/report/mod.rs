//! Telling the caller how a link is going, and afterwards where its time went.

mod summary;

use crate::cache::Cache;
use crate::llvm::{process, trace};
use crate::os::write_file;
use crate::{Config, Diagnostic, Result, Severity};

/// The name of the span around each partition, which `summary` counts.
pub(crate) const PARTITION_SPAN: &str = "Partition";

/// How far a link is. Tasks are still added while it runs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    /// The tasks that have ended.
    pub done: u64,
    /// The tasks that are known so far.
    pub tasks: u64,
}

/// Hears from a running link, always on the thread that started it.
///
/// A closure that takes a [`Diagnostic`] is one.
pub trait Observer {
    /// Receives each warning and note, in the order of the tasks, when the link ends.
    fn diagnostic(&mut self, diagnostic: &Diagnostic);

    /// Is called a few times a second while tasks run.
    fn progress(&mut self, _progress: Progress) {}
}

impl<F: FnMut(&Diagnostic)> Observer for F {
    fn diagnostic(&mut self, diagnostic: &Diagnostic) {
        self(diagnostic);
    }
}

/// Starts recording this thread's time, if a report needs that.
pub(crate) fn record_thread(config: &Config) -> Option<trace::Recording> {
    let is_needed = config.time_trace.is_some() || config.summary;
    is_needed.then(|| trace::Recording::start(config.time_trace_granularity.unwrap_or(500)))
}

/// The reports of one link.
pub(crate) struct Reports {
    recording: Option<(trace::Recording, trace::Span)>,
}

impl Reports {
    pub fn start(config: &Config) -> Self {
        if config.stats_file.is_some() {
            process::enable_statistics();
        }
        Self {
            recording: record_thread(config)
                .map(|recording| (recording, trace::span(summary::WHOLE_LINK, ""))),
        }
    }

    pub fn finish(
        self,
        config: &Config,
        cache: Option<&Cache>,
        observer: &mut dyn Observer,
    ) -> Result<()> {
        process::flush_reports();
        if let Some((recording, whole_link)) = self.recording {
            drop(whole_link);
            let json = recording.into_json();
            if config.summary {
                let message = summary::describe(&json, cache);
                observer.diagnostic(&Diagnostic {
                    severity: Severity::Note,
                    message,
                });
            }
            config
                .time_trace
                .iter()
                .try_for_each(|path| write_file(path, &json))?;
        }
        config
            .stats_file
            .iter()
            .try_for_each(|path| write_file(path, &process::statistics_json()))
    }
}
