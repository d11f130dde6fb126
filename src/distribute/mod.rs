//! Running backends elsewhere, by LLVM's distributor protocol (DTLTO).
//!
//! A task that misses the cache writes its inputs to the link's [`folder`] and places an [`Order`],
//! where it would have compiled. Once no task is left, the orders go into one JSON file and the
//! distributor runs. Then each order's outputs are delivered as if its task had made them.
//!
//! A job's compiler is `ingot backend`, which does just what the task would (see [`ticket`]), or
//! [`clang`], which can compile only a whole ThinLTO module.

pub mod clang;
mod folder;
mod order;
pub mod ticket;

use std::cmp::Reverse;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};

use serde_json::json;

use crate::config::{Config, Distributor};
use crate::llvm::{Index, trace};
use crate::{Error, Input, Result, os};
use folder::Folder;
pub use order::Order;
use order::json_word;

/// The jobs of one link.
pub struct Batch {
    pub folder: Folder,
    pub runs_ingot: bool,
    distributor: Distributor,
    command: Vec<String>,
    shared_inputs: Vec<String>,
    orders: Mutex<Vec<Order>>,
}

impl Batch {
    pub fn new(config: &Config, distributor: &Distributor) -> Result<Self> {
        refuse_what_stays_here(config, distributor)?;
        let runs_ingot = distributor.runs_ingot();
        let compiler = match &distributor.compiler {
            Some(compiler) => compiler.clone(),
            None => installed_ingot()?,
        };
        let settings = if runs_ingot {
            ticket::arguments(config)
        } else {
            clang::arguments(config)?
        };
        let mut start = vec![compiler.into()];
        start.extend_from_slice(&distributor.leading_arguments);
        // Flags that were written for lld name the subcommand themselves.
        if runs_ingot && start.last() != Some(&"backend".into()) {
            start.push("backend".into());
        }
        let command = [&start, &settings, &distributor.compiler_arguments];
        let mut files = crate::cache::files_read(&config.code, &config.code.llvm_options);
        files.sort();
        files.dedup();
        Ok(Self {
            command: command
                .into_iter()
                .flatten()
                .map(json_word)
                .collect::<Result<_>>()?,
            shared_inputs: files.iter().map(json_word).collect::<Result<_>>()?,
            folder: Folder::create(&distributor.output, distributor.keep_files)?,
            runs_ingot,
            distributor: distributor.clone(),
            orders: Mutex::default(),
        })
    }

    /// Has the index call each ThinLTO input by a path in the folder, which is where jobs find it.
    pub fn name_modules<'a>(&self, inputs: impl Iterator<Item = &'a Input>) {
        let mut inputs: Vec<_> = inputs.filter(|input| input.is_thin()).collect();
        // Modules are imported from in the order of their names, so the new ones keep it.
        inputs.sort_by_key(|input| input.id());
        for (rank, input) in inputs.into_iter().enumerate() {
            let name = folder::plain_name(input.name());
            let stem = name.strip_suffix(".o").unwrap_or(&name);
            input.set_index_name(self.folder.path_of(&format!("{rank:06}-{stem}.o")));
        }
    }

    pub fn place(&self, order: Order) {
        let mut orders = self.orders.lock().unwrap_or_else(PoisonError::into_inner);
        orders.push(order);
    }

    /// Runs the jobs unless the link has already failed, and then deletes their files.
    pub fn finish(&self, so_far: Result<()>) -> Result<()> {
        let orders =
            std::mem::take(&mut *self.orders.lock().unwrap_or_else(PoisonError::into_inner));
        let outcome = so_far.and_then(|()| self.run(orders));
        self.folder.close();
        outcome
    }

    fn run(&self, mut orders: Vec<Order>) -> Result<()> {
        if orders.is_empty() {
            return Ok(());
        }
        let _span = trace::span("Distribute", "");
        // The protocol reserves each job's second input for an index. A partition's is empty.
        let empty_index = Index::new().to_bitcode();
        for order in orders.iter_mut().filter(|order| order.inputs.len() == 1) {
            let path = format!("{}.thinlto.bc", order.inputs[0]);
            self.folder.write(&path, &empty_index)?;
            order.add_index(path);
        }
        // A distributor that goes down the list starts the longest jobs first.
        orders.sort_by_cached_key(|order| (Reverse(order.weight), order.inputs[0].clone()));
        let manifest = self.folder.path_of("jobs.json");
        self.folder
            .write(&manifest, self.manifest(&orders).as_bytes())?;

        let program = &self.distributor.program;
        let mut command = Command::new(program);
        command
            .args(&self.distributor.arguments)
            .arg(manifest)
            .stdin(Stdio::null());
        let status =
            os::scratch::run(&mut command).map_err(Error::io("run the distributor", program))?;
        if !status.success() {
            let program = program.display();
            return Err(Error::Link(format!(
                "the distributor {program} failed ({status}); see its messages, or keep its files with -plugin-opt=save-temps"
            )));
        }
        orders.into_iter().try_for_each(|order| self.receive(order))
    }

    fn manifest(&self, orders: &[Order]) -> String {
        let job = |order: &Order| json!({"args": order.arguments, "inputs": order.inputs, "outputs": order.outputs});
        let common = json!({
            "linker_output": self.distributor.output.to_string_lossy(),
            "args": self.command,
            "inputs": self.shared_inputs,
        });
        json!({"common": common, "jobs": Vec::from_iter(orders.iter().map(job))}).to_string()
    }

    fn receive(&self, order: Order) -> Result<()> {
        let fault = |path: &str, state: &str| {
            let compiler = &self.command[0];
            Error::task(order.module.as_bytes())(format!(
                "the distributor succeeded, but {path} is {state}; check that it runs {compiler}, on LLVM {}",
                crate::llvm_version()
            ))
        };
        let read = |path: &String| os::read_file(path.as_ref()).map_err(|_| fault(path, "missing"));
        let outputs = order.outputs.iter().map(read).collect::<Result<Vec<_>>>()?;
        if (order.receive)(&outputs) {
            Ok(())
        } else {
            Err(fault(&order.outputs[0], "empty or damaged"))
        }
    }
}

fn refuse_what_stays_here(config: &Config, distributor: &Distributor) -> Result<()> {
    if config.code.has_undeclared_plugin_inputs() {
        return Err(Error::BadOption {
            option: "load-pass-plugin=".into(),
            cause: "a distributed job gets only its declared inputs; add pass-plugin-input=FILE for each file that the plugin reads, or pass-plugin-input= if it reads none".into(),
        });
    }
    let hooks = &config.hooks;
    let settings = [
        ("opt-remarks-filename=", config.remarks.file.is_some()),
        ("stats-file=", config.stats_file.is_some()),
        ("thinlto-index-only", config.index_only.is_some()),
        ("emit-asm", config.code.assembly),
        ("a pipeline extension", hooks.adds_passes()),
        (
            "a hook on modules",
            hooks.sees_modules() && !distributor.keep_files,
        ),
    ];
    match settings.into_iter().find(|(_, is_set)| *is_set) {
        Some((name, _)) => Err(Error::Link(format!(
            "{name} does not work with thinlto-distributor=; drop one of them"
        ))),
        None => Ok(()),
    }
}

/// The plugin's directory is `PREFIX/lib/ingot`.
fn installed_ingot() -> Result<PathBuf> {
    let directory = crate::get_plugin_directory();
    let prefix = directory.ancestors().nth(2).unwrap_or(Path::new("/"));
    let ingot = prefix.join("bin/ingot");
    if ingot.is_file() {
        return Ok(ingot);
    }
    Err(Error::Link(format!(
        "{} is not installed; name the jobs' compiler with thinlto-remote-compiler=",
        ingot.display()
    )))
}
