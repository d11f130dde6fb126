//! Reading summaries on a spare core while the linker is still reading its inputs.
//!
//! It is a guess that the link will consist of the inputs as they were offered. A wrong guess is
//! thrown away, so the index is always the one that the link would have built itself.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

use crate::llvm::{BitcodeFile, Index, Prevailing};
use crate::os::{crash, tokens};
use crate::resolve::Member;
use crate::{Config, Input};

/// With less bitcode than this, a thread saves nothing.
const LEAST_BYTES: usize = 256 << 10;

/// One module's summary.
struct Offer {
    file: Arc<BitcodeFile>,
    position: usize,
    id: Vec<u8>,
    thin: bool,
}

/// An index, and the summaries that are in it.
type Read = (Index, Vec<Offer>);

/// A head start for a [`crate::Link`] whose caller meets the inputs long before it can resolve them.
#[derive(Default)]
pub struct Lookahead {
    offers: Option<Sender<Offer>>,
    /// The other end, until the thread takes it.
    waiting: Option<Receiver<Offer>>,
    bytes: usize,
    thread: Option<JoinHandle<Option<Read>>>,
    is_unwanted: Arc<AtomicBool>,
}

impl Lookahead {
    /// For a link with this configuration. The default one does nothing.
    pub fn new(config: &Config) -> Self {
        let mut lookahead = Self::default();
        // A distributed link gives its modules other names.
        if config.jobs.is_none_or(|jobs| jobs.get() > 1) && config.distributor.is_none() {
            let (offers, waiting) = mpsc::channel();
            (lookahead.offers, lookahead.waiting) = (Some(offers), Some(waiting));
        }
        lookahead
    }

    /// Shows it the next input that will probably be added to the link.
    pub fn offer(&mut self, input: &Input) {
        let Some(offers) = &self.offers else { return };
        for (position, module) in input.modules.iter().enumerate() {
            if module.info.has_summary {
                self.bytes += module.info.size;
                // The thread may have given up.
                let _ = offers.send(Offer {
                    file: input.file.clone(),
                    position,
                    id: input.id().to_vec(),
                    thin: module.info.thin,
                });
            }
        }
        if let Some(offers) = self.waiting.take_if(|_| self.bytes >= LEAST_BYTES) {
            let is_unwanted = self.is_unwanted.clone();
            let thread = thread::Builder::new().name("ingot lookahead".into());
            self.thread = thread.spawn(move || read(offers, &is_unwanted)).ok();
        }
    }

    /// An index with the first so many of the members' summaries, which may be none.
    pub(super) fn finish(mut self, members: &[&Member]) -> (Index, usize) {
        let is_same = |(offer, member): (&Offer, &&Member)| {
            Arc::ptr_eq(&offer.file, &member.input().file)
                && (offer.position, offer.thin) == (member.position, member.thin)
                && offer.id == member.input().index_name()
        };
        match self.join() {
            // Only a heap profile is read differently once the prevailing copies are known.
            Some((index, offers))
                if offers.len() <= members.len()
                    && offers.iter().zip(members).all(is_same)
                    && !index.has_heap_profile() =>
            {
                (index, offers.len())
            }
            _ => (Index::new(), 0),
        }
    }

    fn join(&mut self) -> Option<Read> {
        self.offers = None;
        self.thread.take()?.join().ok()?
    }
}

impl Drop for Lookahead {
    fn drop(&mut self) {
        self.is_unwanted.store(true, Ordering::Relaxed);
        self.join();
    }
}

/// `None` after an error, which the link will meet again and report.
fn read(offers: Receiver<Offer>, is_unwanted: &AtomicBool) -> Option<Read> {
    crash::prepare_thread();
    let needs_token = tokens::connect();
    let (mut index, mut done) = (Index::new(), Vec::new());
    for offer in offers {
        if is_unwanted.load(Ordering::Relaxed) || (needs_token && !tokens::try_take()) {
            break;
        }
        let working = crash::working_on(&offer.id);
        let name = offer.thin.then_some(offer.id.as_slice());
        let outcome = index.add_summary(&offer.file, offer.position, name, &Prevailing::default());
        drop(working);
        tokens::release(needs_token.into());
        outcome.ok()?;
        done.push(offer);
    }
    Some((index, done))
}
