//! A unit of work that the cache knows as a whole: the merged module, or one ThinLTO module.

use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::cache::{Address, Level};
use crate::combine::{self, Manifest};
use crate::config::{Phase, Task};
use crate::llvm::trace;
use crate::output::Piece;
use crate::session::Session;
use crate::split::Limits;
use crate::{Error, Result};

/// What LLVM's tools call the merged module.
pub const MERGED: &CStr = c"ld-temp.o";

pub struct Unit {
    pub session: Arc<Session>,
    /// The task that starts it, which is also its first partition's.
    pub task: Task,
    /// The number that makes the names of its shared locals unique.
    pub tag: u64,
    pub limits: Limits,
    /// For task 0, the number of its second partition.
    second_number: usize,
    /// Where its results go when it has finished.
    address: Mutex<Option<Address>>,
    unfinished: AtomicUsize,
    /// How to combine the objects of its partitions, once it has been split.
    manifest: Mutex<Option<Manifest>>,
}

impl Unit {
    pub fn regular(
        session: &Arc<Session>,
        number: usize,
        second_number: usize,
        tag: u64,
        limits: Limits,
    ) -> Arc<Self> {
        let task = Task {
            number,
            part: 0,
            phase: Phase::FullLtoPostLink,
            module: OsStr::from_bytes(MERGED.to_bytes()).into(),
        };
        Arc::new(Self {
            session: session.clone(),
            task,
            tag,
            limits,
            second_number,
            address: Mutex::default(),
            unfinished: 1.into(),
            manifest: Mutex::default(),
        })
    }

    pub fn thin(session: &Arc<Session>, task: Task, tag: u64, limits: Limits) -> Arc<Self> {
        Arc::new(Self {
            session: session.clone(),
            task,
            tag,
            limits,
            second_number: 0,
            address: Mutex::default(),
            unfinished: 1.into(),
            manifest: Mutex::default(),
        })
    }

    pub fn partition_task(&self, partition: usize) -> Task {
        match self.task.phase {
            Phase::FullLtoPostLink if partition > 0 && self.task.number == 0 => Task {
                number: self.second_number + partition - 1,
                ..self.task.clone()
            },
            _ => Task {
                part: partition,
                ..self.task.clone()
            },
        }
    }

    /// The suffix of a shared local's name, where partitions stay separate objects.
    pub fn suffix(&self) -> String {
        // Not the tag itself, which ends the names that ThinLTO promotes.
        format!(".llvm.{}", self.tag >> 32)
    }

    /// The unit's results, if the cache has them at `address`. Otherwise they will go there, and
    /// the address that was tried before will lead there too.
    pub fn recall(&self, level: Level, address: Address) -> Option<Vec<Piece>> {
        let cache = self.session.cache.as_ref()?;
        if let Some(earlier) = self.address().take() {
            cache.link(&earlier, &address);
        }
        let pieces = cache.get(level, &address);
        *self.address() = pieces.is_none().then_some(address);
        pieces
    }

    fn address(&self) -> MutexGuard<'_, Option<Address>> {
        self.address.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Announces partitions, before any of them can deliver.
    pub fn expect(&self, partitions: usize) {
        self.unfinished.fetch_add(partitions, Ordering::Relaxed);
    }

    /// Must come before the task that starts the unit delivers.
    pub fn set_manifest(&self, manifest: Option<Manifest>) {
        *self.lock_manifest() = manifest;
    }

    fn lock_manifest(&self) -> MutexGuard<'_, Option<Manifest>> {
        self.manifest.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Delivers all that a ThinLTO module became, from the cache or from a distributor's job.
    pub fn deliver_all(&self, pieces: Vec<Piece>) {
        self.expect(pieces.len() - 1);
        for (slot, piece) in pieces.into_iter().enumerate() {
            let number = self.task.number;
            self.deliver(slot, Arc::new(Piece { number, ..piece }));
        }
    }

    /// Slot 0 is for the task that starts the unit, and the later ones for its partitions.
    pub fn deliver(&self, slot: usize, piece: Arc<Piece>) {
        let (session, number) = (&self.session, self.task.number);
        session.results.put(number, slot, piece);
        if self.unfinished.fetch_sub(1, Ordering::AcqRel) != 1 {
            return;
        }
        if let Some(manifest) = self.lock_manifest().take()
            && let Err(error) = self.combine_partitions(&manifest)
        {
            session.results.set_error(number, error);
        } else if let Some(address) = self.address().take() {
            session.store(Some(&address), &session.results.of_unit(number));
        }
    }

    fn combine_partitions(&self, manifest: &Manifest) -> Result<()> {
        let _span = trace::span("Combine", "");
        let (results, number) = (&self.session.results, self.task.number);
        let mut pieces: Vec<_> = results
            .take_unit(number)
            .into_iter()
            .map(Arc::unwrap_or_clone)
            .collect();
        for diagnostic in pieces.iter_mut().flat_map(|piece| &mut piece.diagnostics) {
            diagnostic.message =
                String::from_utf8_lossy(&manifest.restore_name(diagnostic.message.as_bytes()))
                    .into_owned();
        }
        let (first, partitions) = pieces.split_at_mut(1);
        let tasks = (0..partitions.len()).map(|index| self.partition_task(index));
        super::remarks::merge_files(&self.session.config, &self.task, tasks)?;
        // A partition that failed, or that a hook stopped, has no object.
        let inputs: Option<Vec<_>> = partitions
            .iter()
            .map(|piece| piece.code.as_deref())
            .collect();
        let outcome = inputs
            .map(|inputs| combine::combine(&inputs, manifest, &mut first[0].diagnostics))
            .transpose()
            .map(|objects| {
                let mut objects = objects.into_iter().flatten();
                partitions
                    .iter_mut()
                    .for_each(|piece| piece.code = objects.next());
            });
        for (slot, piece) in pieces.into_iter().enumerate() {
            results.put(number, slot, Arc::new(piece));
        }
        outcome.map_err(Error::task(self.task.module.as_bytes()))
    }
}
