//! One job for the distributor, and what becomes of its outputs.

use std::ffi::{OsStr, OsString};

use super::ticket;
use crate::output::Piece;
use crate::{Bytes, Error, Result};

/// Takes the contents of a job's outputs. Returns false if they are not what it should have made.
pub type Receiver = Box<dyn FnOnce(&[Bytes]) -> bool + Send>;

pub struct Order {
    /// What messages call it.
    pub module: OsString,
    /// The size of its bitcode, which stands for its time.
    pub weight: usize,
    pub arguments: Vec<String>,
    /// The module, then any index and the modules that it imports from.
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    pub receive: Receiver,
}

impl Order {
    /// A job on `inputs[0]`, with the index `inputs[1]` if there is one.
    pub fn new(
        module: &OsStr,
        weight: usize,
        inputs: Vec<String>,
        output: String,
        receive: Receiver,
    ) -> Self {
        let mut arguments = vec![inputs[0].clone(), "-o".into(), output.clone()];
        arguments.extend(inputs.get(1).map(|index| format_index_argument(index)));
        Self {
            module: module.to_owned(),
            weight,
            arguments,
            inputs,
            outputs: vec![output],
            receive,
        }
    }

    /// Gives a job that has no index the one at `path`.
    pub fn add_index(&mut self, path: String) {
        self.arguments.push(format_index_argument(&path));
        self.inputs.push(path);
    }

    /// A job for `ingot backend`. `ticket` is its argument.
    pub fn for_ingot(
        module: &OsStr,
        weight: usize,
        inputs: Vec<String>,
        ticket: String,
        deliver: impl FnOnce(Vec<Piece>) + Send + 'static,
    ) -> Self {
        let output = format!("{}.bundle", inputs[0]);
        let receive = |outputs: &[Bytes]| ticket::open_bundle(&outputs[0]).map(deliver).is_some();
        let mut order = Self::new(module, weight, inputs, output, Box::new(receive));
        order.arguments.push(ticket);
        order
    }
}

fn format_index_argument(path: &str) -> String {
    format!("-fthinlto-index={path}")
}

/// The JSON file of jobs has no way to spell other bytes than UTF-8.
pub fn json_word(word: &impl AsRef<OsStr>) -> Result<String> {
    let word = word.as_ref();
    word.to_str()
        .map(str::to_owned)
        .ok_or_else(|| Error::BadOption {
            option: word.display().to_string(),
            cause: "a distributor can be told only UTF-8; use another name".into(),
        })
}
