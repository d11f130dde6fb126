//! What the user sees of a running link.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use ingot_lto::{Diagnostic, Observer, Progress, Severity};

use super::host::Host;

/// A shorter link shows nothing.
const QUIET_FOR: Duration = Duration::from_secs(2);

pub struct Terminal<'a> {
    host: &'a Host,
    /// When the link started, if it may show progress.
    started: Option<Instant>,
    bar: Option<ProgressBar>,
}

impl<'a> Terminal<'a> {
    pub fn new(host: &'a Host, shows_progress: bool) -> Self {
        Self {
            host,
            started: shows_progress.then(Instant::now),
            bar: None,
        }
    }
}

impl Observer for Terminal<'_> {
    fn diagnostic(&mut self, diagnostic: &Diagnostic) {
        self.bar = None;
        match diagnostic.severity {
            // mold would cut a long note short, and GNU ld would print it to standard output.
            Severity::Note => eprintln!("ingot: {}", diagnostic.message),
            Severity::Warning | Severity::Error => self.host.warn(&diagnostic.message),
        }
    }

    /// The bar draws itself only on a terminal.
    fn progress(&mut self, progress: Progress) {
        let Some(elapsed) = self
            .started
            .map(|started| started.elapsed())
            .filter(|elapsed| *elapsed >= QUIET_FOR)
        else {
            return;
        };
        let bar = self.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template(
                "ingot: {msg} {wide_bar} {pos}/{len} tasks, {elapsed}",
            );
            ProgressBar::no_length()
                .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
                .with_message(
                    self.host
                        .output_name
                        .file_name()
                        .unwrap_or_default()
                        .to_string_lossy()
                        .into_owned(),
                )
                .with_elapsed(elapsed)
                .with_finish(ProgressFinish::AndClear)
        });
        bar.set_length(progress.tasks);
        bar.set_position(progress.done);
    }
}
