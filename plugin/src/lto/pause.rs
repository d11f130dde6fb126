//! A link that waits at one stage while the client makes other calls.
//!
//! The engine runs a link from end to end, so this one runs on a thread of its own and a hook holds
//! it. The module stays in memory, and going on costs nothing.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use ingot_lto::config::{Flow, Stage};
use ingot_lto::{Config, Diagnostic, Error, Extras, Link, Object, Observer, Result, bitcode_with};

use super::attempt;

enum Order {
    Write(Extras),
    End(Flow),
}

enum Event {
    Waiting,
    Written(Vec<u8>),
    Diagnostic(Diagnostic),
    Ended(Result<Vec<Object>>),
}

pub struct Paused {
    orders: Sender<Order>,
    events: Receiver<Event>,
    thread: Option<JoinHandle<()>>,
}

impl Paused {
    /// Runs the link that `build` makes, until its merged module reaches `stage`.
    pub fn at(
        stage: Stage,
        mut config: Config,
        build: impl FnOnce(Config) -> Result<Link>,
        observer: &mut dyn Observer,
    ) -> Result<Self> {
        let ((orders, inbox), (outbox, events)) = (channel(), channel());
        let (inbox, replies) = (Mutex::new(inbox), outbox.clone());
        // A send fails only once the client has lost interest.
        config.hooks.on_module(stage, move |_, module| {
            let _ = replies.send(Event::Waiting);
            for order in &*inbox.lock().unwrap_or_else(PoisonError::into_inner) {
                match order {
                    Order::Write(extras) => {
                        drop(replies.send(Event::Written(bitcode_with(module, extras))))
                    }
                    Order::End(flow) => return Ok(flow),
                }
            }
            Ok(Flow::Stop)
        });
        let link = build(config)?;
        let run = move || {
            let mut forward =
                |found: &Diagnostic| drop(outbox.send(Event::Diagnostic(found.clone())));
            let outcome = attempt(|| link.run(&mut forward));
            let _ = outbox.send(Event::Ended(outcome));
        };
        let thread = thread::Builder::new()
            .spawn(run)
            .map_err(|error| Error::Link(format!("cannot start a thread: {error}")))?;

        let paused = Self {
            orders,
            events,
            thread: Some(thread),
        };
        match paused.next_event(observer)? {
            Event::Waiting => Ok(paused),
            _ => Err(out_of_step()),
        }
    }

    /// The module as it stands.
    pub fn bitcode(&self, extras: Extras, observer: &mut dyn Observer) -> Result<Vec<u8>> {
        let _ = self.orders.send(Order::Write(extras));
        match self.next_event(observer)? {
            Event::Written(bitcode) => Ok(bitcode),
            _ => Err(out_of_step()),
        }
    }

    pub fn finish(self, observer: &mut dyn Observer) -> Result<Vec<Object>> {
        let _ = self.orders.send(Order::End(Flow::Continue));
        match self.next_event(observer)? {
            Event::Ended(objects) => objects,
            _ => Err(out_of_step()),
        }
    }

    /// Passes diagnostics on, and turns the link's failure into ours.
    fn next_event(&self, observer: &mut dyn Observer) -> Result<Event> {
        for event in &self.events {
            match event {
                Event::Diagnostic(found) => observer.diagnostic(&found),
                Event::Ended(Err(error)) => return Err(error),
                event => return Ok(event),
            }
        }
        Err(out_of_step())
    }
}

impl Drop for Paused {
    /// Waits, so that nothing is still inside LLVM if the client now exits.
    fn drop(&mut self) {
        let _ = self.orders.send(Order::End(Flow::Stop));
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

fn out_of_step() -> Error {
    Error::Link("internal error (a paused link is out of step); please report it".into())
}
