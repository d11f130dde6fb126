//! Regular LTO: all modules become one, and whatever only they use becomes local.

mod file_asm;
mod lists;
mod locals;
mod select;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::backend::{Job, Settled, Step, stack_guard};
use crate::config::Stage;
use crate::input::triple;
use crate::llvm::process::Switch;
use crate::llvm::{self, Global, Index, IndexFlag, Linkage, Load, Module, Mover, trace};
use crate::resolve::{Commons, Member, Records, Unified};
use crate::{Error, Result, os, type_tests};

/// What regular LTO works from.
pub struct Sources<'a> {
    /// The regular modules, in link order.
    pub members: Vec<&'a Member>,
    pub records: &'a Records<'a>,
    pub commons: &'a Commons,
    pub unified: Unified,
}

/// Fills the job's empty module, and takes it to where optimisation starts.
pub fn merge(job: &Job, sources: &Sources, index: &Index) -> Step<Settled> {
    let _span = trace::span("Merge", "");
    let code = &job.config().code;
    let settled = move_members(job, sources, index)?;
    check_split_units(&job.module, index)?;
    sources.commons.enlarge(&job.module);
    let exported = sources.records.guids(|record| record.export_dynamic);
    job.module
        .update_vcall_visibility(code.whole_program_visibility, &exported);
    job.module
        .update_public_type_tests(code.whole_program_visibility);
    job.reach(Stage::PreOpt)?;
    if !code.codegen_only {
        internalize(&job.module, sources);
        job.reach(Stage::Internalize)?;
    }
    Ok(settled)
}

fn move_members(job: &Job, sources: &Sources, index: &Index) -> Result<Settled> {
    let mut settled = Settled::default();
    let mut mover = Mover::new(&job.module);
    let mut locals = locals::Clashes::new(&sources.members);
    let mut file_asm = file_asm::FileAsm::new(&sources.members);
    let wrapped = sources.records.wrapped();
    for (number, member) in sources.members.iter().enumerate() {
        let input = member.input();
        let _working = os::crash::working_on(input.id());
        let module = input.load(member.position, job.module.context(), Load::Lazily)?;
        module
            .load_metadata()
            .map_err(|cause| input.damaged(cause))?;
        let merged = &job.module;
        lists::set_aside_when_due(merged, number);
        // Rust says `unknown` for the vendor where Debian's clang says `pc`; that is no mismatch.
        if triple::same_but_for_vendor(&module.triple(), &merged.triple()) {
            module
                .set_triple(&merged.triple())
                .map_err(|cause| input.damaged(cause))?;
        }
        file_asm
            .isolate(number, &module)
            .and_then(|()| locals.separate(number, &module))
            .map_err(|cause| input.damaged(cause))?;
        file_asm.discard_losing_definitions(member, &module);
        select::filter_cfi_metadata(member, &module, sources.unified);
        select::bind_to_wrappers(&module, &wrapped);
        mover
            .take(module, |module| {
                let selected = select::select(member, module, merged, index, job.config())?;
                record_settled(&mut settled, job, member, module, &selected, index)?;
                Ok(selected)
            })
            .map_err(|cause| Error::Merge {
                file: input.name().display().to_string(),
                cause,
            })?;
    }
    drop(mover);
    lists::finish(&job.module, sources.members.len());
    Ok(settled)
}

/// Records the functions that are about to move, while they know only their own module.
fn record_settled<'m>(
    settled: &mut Settled,
    job: &Job,
    member: &Member,
    module: &'m Module,
    selected: &[Global<'m>],
    index: &Index,
) -> llvm::Result<()> {
    // Only clang's `-flto=full` leaves this combination, and only it optimises fully beforehand.
    let info = member.info();
    if !info.has_summary || info.thin || info.unified {
        return Ok(());
    }
    let selected: FxHashSet<_> = selected.iter().collect();
    let will_move = |function: Global<'m>| {
        selected.contains(&function) || (function.is_local() && index.is_live(function.guid()))
    };
    settled.record(job.config(), job.task.phase, module, will_move)
}

/// Type tests would give wrong answers about vtables that stayed behind in a ThinLTO module.
fn check_split_units(module: &Module, index: &Index) -> Result<()> {
    if index.has_flag(IndexFlag::PartiallySplit)
        && (type_tests::any(module) || index.has_type_tests())
    {
        return Err(Error::Link(
            "inconsistent LTO Unit splitting (recompile with -fsplit-lto-unit)".into(),
        ));
    }
    Ok(())
}

fn internalize(module: &Module, sources: &Sources) {
    let enabled = Switch::Internalize.is_on();
    // Code generation reads it, which the optimiser cannot see.
    let stack_guard = stack_guard::get_variable_name(module);
    let mut held = Vec::new();
    for record in sources.records.iter().filter(|record| record.prevailing) {
        let is_candidate = |global: &Global| {
            global.is_emitted() && !global.is_local() && global.linkage() != Linkage::Appending
        };
        if let Some(global) = module.find(record.ir_name).filter(is_candidate) {
            if enabled && !record.external && stack_guard.as_deref() != Some(record.ir_name) {
                global.set_linkage(Linkage::Internal);
            }
            // Only `keep_link_once` leaves any, and the optimiser would drop an unused one.
            let is_link_once = matches!(
                global.linkage(),
                Linkage::LinkOnceAny | Linkage::LinkOnceODR
            );
            if is_link_once {
                held.push(global);
            }
            if !(is_link_once && record.omittable) {
                global.set_unnamed_addr(record.unnamed_addr);
            }
        }
    }
    if !held.is_empty() {
        module.add_compiler_used(&held);
    }
}

/// Whether optimising the module leaves results in the index that the thin link needs.
pub fn informs_thin_link(module: &Module, index: &Index) -> bool {
    type_tests::any(module)
        || index.has_type_tests()
        || module
            .named_metadata()
            .iter()
            .any(|name| name == b"cfi.functions")
        || module
            .globals()
            .iter()
            .any(|global| global.has_metadata("type"))
}

/// The numbers that lowering type tests exported to ThinLTO modules as absolute symbols.
pub fn type_constants(module: &Module) -> FxHashMap<Vec<u8>, u64> {
    let constants = module
        .globals()
        .into_iter()
        .filter_map(|global| Some((global.absolute_address()?, global.name())));
    constants
        .filter(|(_, name)| name.starts_with(b"__typeid_"))
        .map(|(value, name)| (name, value))
        .collect()
}
