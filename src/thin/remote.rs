//! A ThinLTO module as a distributor's job.

use std::sync::Arc;

use once_cell::sync::OnceCell;

use super::Shared;
use crate::backend::{self, Unit};
use crate::distribute::ticket::{LinkFacts, Subject, Ticket};
use crate::distribute::{Batch, Order, clang};
use crate::llvm::{Load, Relocation};
use crate::output::{Piece, dwo_path};
use crate::resolve::{Commons, Member};
use crate::session::Session;
use crate::{Bytes, Result, type_tests};

/// What is done once for a module, however many jobs import from it.
#[derive(Default)]
pub struct Staging {
    traits: OnceCell<Traits>,
    path: OnceCell<String>,
}

struct Traits {
    /// A worker would not have the files, or would have others of the same names.
    reads_files: bool,
    tests_types: bool,
    is_pic: bool,
}

impl Staging {
    fn traits(&self, session: &Session, member: &Member) -> Result<&Traits> {
        self.traits.get_or_try_init(|| {
            let input = member.input();
            // Asm that reads a file may be in any function, and no summary shows it.
            let module = input.load(member.position, &session.context(), Load::Whole)?;
            // A public test becomes an ordinary one under whole-program visibility.
            let tests_types = type_tests::any(&module)
                || type_tests::find_used(&module, b"llvm.public.type.test").is_some();
            Ok(Traits {
                reads_files: backend::reads_files(&module),
                tests_types,
                is_pic: Relocation::AsModule.for_module(&module) == Relocation::Pic,
            })
        })
    }

    fn write(&self, batch: &Batch, member: &Member) -> Result<String> {
        let path = self.path.get_or_try_init(|| {
            let path = String::from_utf8_lossy(member.input().index_name()).into_owned();
            batch
                .folder
                .write(&path, member.input().bitcode())
                .map(|()| path)
        });
        path.cloned()
    }
}

/// Orders the unit's job. Returns false if the module has to be compiled here.
pub fn order(shared: &Shared, number: usize, unit: &Arc<Unit>, commons: &Commons) -> Result<bool> {
    let (session, linked) = (&*unit.session, &shared.linked);
    let Some(batch) = &session.batch else {
        return Ok(false);
    };
    let member = &linked.members[number];
    let name = member.input().index_name();
    let sources = linked.index.import_sources(name).into_iter();
    let modules: Vec<_> = [number]
        .into_iter()
        .chain(sources.map(|name| shared.by_name[name]))
        .collect();
    let traits = |&module: &usize| shared.stagings[module].traits(session, &linked.members[module]);
    let traits = modules.iter().map(traits).collect::<Result<Vec<_>>>()?;

    let mut facts = LinkFacts {
        tag: unit.tag,
        limits: unit.limits.clone(),
        commons: commons.clone(),
        type_constants: Vec::new(),
    };
    if traits.iter().any(|traits| traits.tests_types) {
        facts.type_constants.extend(linked.type_constants.clone());
        facts.type_constants.sort();
    }
    let suits_clang = commons.is_empty() && facts.type_constants.is_empty();
    let ticket = Ticket::new(&session.config, &unit.task, Subject::Module(facts));
    let ticket = ticket.to_argument().filter(|_| batch.runs_ingot);
    let is_possible = if batch.runs_ingot {
        ticket.is_some()
    } else {
        suits_clang
    };
    if !is_possible || traits.iter().any(|traits| traits.reads_files) {
        return Ok(false);
    }

    let write = |&module: &usize| shared.stagings[module].write(batch, &linked.members[module]);
    let mut inputs = modules.iter().map(write).collect::<Result<Vec<_>>>()?;
    inputs.insert(1, format!("{}.thinlto.bc", inputs[0]));
    batch.folder.write(&inputs[1], &linked.index.shard(name))?;
    batch.place(match ticket {
        Some(ticket) => {
            let (module, unit) = (member.input().name(), unit.clone());
            let deliver = move |pieces| unit.deliver_all(pieces);
            Order::for_ingot(module, member.info().size, inputs, ticket, deliver)
        }
        None => for_clang(member, unit, inputs, traits[0].is_pic)?,
    });
    Ok(true)
}

fn for_clang(
    member: &Member,
    unit: &Arc<Unit>,
    inputs: Vec<String>,
    is_pic: bool,
) -> Result<Order> {
    let (code, input) = (&unit.session.config.code, member.input());
    let [object, dwo] = ["o", "dwo"].map(|kind| format!("{}.native.{kind}", inputs[0]));
    let receive = {
        let (member, unit) = (member.clone(), unit.clone());
        move |outputs: &[Bytes]| {
            let is_complete = clang::is_complete(&outputs[0], &member);
            if is_complete {
                unit.deliver_all(vec![Piece {
                    code: Some(outputs[0].to_vec()),
                    dwo: outputs.get(1).map_or(Vec::new(), |dwo| dwo.to_vec()),
                    ..Piece::new(&unit.task)
                }]);
            }
            is_complete
        }
    };
    let mut order = Order::new(
        input.name(),
        member.info().size,
        inputs,
        object,
        Box::new(receive),
    );

    clang::describe_module(&mut order, code, input.triple(), is_pic);
    if let Some(name) = dwo_path(code, unit.task.number, 0) {
        clang::split_dwarf(&mut order, &name, dwo)?;
    }
    Ok(order)
}
