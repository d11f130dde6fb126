//! What tasks produce, kept in slots so that the order never depends on which finished first.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use borsh::{BorshDeserialize, BorshSerialize};

use crate::config::{CodeOptions, Task};
use crate::os::{create_parent, write_file};
use crate::{Diagnostic, Error, Result};

/// A native object, or assembly if that was asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Object {
    /// The number of its task. Further partitions of ThinLTO modules are numbered after all tasks.
    pub task: usize,
    /// The file's contents.
    pub code: Vec<u8>,
    /// The inputs that it was compiled from, as indexes in the order of [`crate::Link::add`].
    pub inputs: Vec<usize>,
}

/// Where a task's split DWARF goes.
pub(crate) fn dwo_path(code: &CodeOptions, number: usize, part: usize) -> Option<PathBuf> {
    let name = format!("{number}{}.dwo", Task::part_suffix(part));
    let numbered = || Some(code.dwo_dir.as_ref()?.join(name));
    code.dwo_file.clone().or_else(numbered)
}

/// The result of one job.
#[derive(Clone, BorshSerialize, BorshDeserialize)]
pub(crate) struct Piece {
    pub number: usize,
    pub part: usize,
    /// A job that splits its module, or that a hook stops, has none. Of combined partitions, the
    /// first has the object of all.
    pub code: Option<Vec<u8>>,
    pub dwo: Vec<u8>,
    pub diagnostics: Vec<Diagnostic>,
    /// Whether the same key is sure to give the same result.
    pub cacheable: bool,
}

impl Piece {
    pub fn new(task: &Task) -> Self {
        Self {
            number: task.number,
            part: task.part,
            code: None,
            dwo: Vec::new(),
            diagnostics: Vec::new(),
            cacheable: true,
        }
    }
}

/// The pieces so far, by the first task of their unit and their place in it.
#[derive(Default)]
pub(crate) struct Results {
    pieces: Mutex<BTreeMap<(usize, usize), Arc<Piece>>>,
    /// By unit, why its objects could not be combined.
    errors: Mutex<BTreeMap<usize, Error>>,
}

impl Results {
    fn pieces(&self) -> MutexGuard<'_, BTreeMap<(usize, usize), Arc<Piece>>> {
        self.pieces.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn put(&self, unit: usize, slot: usize, piece: Arc<Piece>) {
        self.pieces().insert((unit, slot), piece);
    }

    pub fn of_unit(&self, unit: usize) -> Vec<Arc<Piece>> {
        self.pieces()
            .range((unit, 0)..(unit + 1, 0))
            .map(|(_, piece)| piece.clone())
            .collect()
    }

    pub fn take_unit(&self, unit: usize) -> Vec<Arc<Piece>> {
        let mut pieces = self.pieces();
        let taken = pieces.extract_if((unit, 0)..(unit + 1, 0), |_, _| true);
        taken.map(|(_, piece)| piece).collect()
    }

    pub fn set_error(&self, unit: usize, error: Error) {
        self.errors
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(unit, error);
    }

    /// Fails with the error of the first unit that has one.
    pub fn check_errors(&self) -> Result<()> {
        let mut errors = self.errors.lock().unwrap_or_else(PoisonError::into_inner);
        errors.pop_first().map_or(Ok(()), |(_, error)| Err(error))
    }

    /// All pieces, in link order.
    pub fn take(&self) -> Vec<Arc<Piece>> {
        std::mem::take(&mut *self.pieces()).into_values().collect()
    }
}

/// Writes the pieces' side files, and returns their objects. `get_inputs` takes a task number.
pub(crate) fn into_objects(
    pieces: Vec<Arc<Piece>>,
    code: &CodeOptions,
    get_inputs: impl Fn(usize) -> Vec<usize>,
) -> Result<Vec<Object>> {
    let mut spare_numbers = pieces
        .iter()
        .map(|piece| piece.number + 1)
        .max()
        .unwrap_or(0)..;
    let mut objects = Vec::new();
    for piece in pieces.into_iter().map(Arc::unwrap_or_clone) {
        if let Some(path) = dwo_path(code, piece.number, piece.part)
            && (piece.code.is_some() || !piece.dwo.is_empty())
        {
            create_parent(&path)?;
            write_file(&path, &piece.dwo)?;
        }
        let Some(object) = piece.code else { continue };
        let task = if piece.part == 0 {
            Some(piece.number)
        } else {
            spare_numbers.next()
        };
        objects.extend(task.map(|task| Object {
            task,
            code: object,
            inputs: get_inputs(piece.number),
        }));
    }
    Ok(objects)
}
