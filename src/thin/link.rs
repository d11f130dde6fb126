//! The combined index, and the thin link over it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Lookahead;
use crate::config::{Config, Flow};
use crate::input::triple;
use crate::llvm::process::Switch;
use crate::llvm::{self, Index, IndexFlag, Prevailing, trace};
use crate::resolve::{Member, Records};
use crate::stable_hash::stable_hash;
use crate::{Result, os};

/// The summaries of all modules, with liveness computed.
pub struct Summaries<'a> {
    pub index: Index,
    /// The ThinLTO modules, in link order.
    pub members: Vec<&'a Member>,
    prevailing: Prevailing<'a>,
}

impl<'a> Summaries<'a> {
    pub fn read(
        config: &Config,
        members: &'a [Member],
        records: &mut Records,
        lookahead: Lookahead,
    ) -> Result<Self> {
        let _span = trace::span("Read summaries", "");
        let thin = || members.iter().enumerate().filter(|(_, member)| member.thin);
        let mut names = FxHashSet::default();
        if let Some((_, member)) = thin().find(|(_, member)| !names.insert(member.input().id())) {
            return Err(member
                .input()
                .unusable("the link has two ThinLTO modules of this name; name each file once"));
        }
        let find_prevailing = |records: &Records| {
            let mut prevailing = Prevailing::default();
            for (number, member) in thin() {
                let decisions = records.decisions(number, member);
                let kept = decisions.filter(|(_, resolution)| resolution.prevailing);
                prevailing
                    .0
                    .extend(kept.map(|(guid, _)| (guid, member.input().index_name())));
            }
            prevailing
        };
        let mut prevailing = find_prevailing(records);

        let described: Vec<_> = members
            .iter()
            .filter(|member| member.info().has_summary)
            .collect();
        let (mut index, done) = lookahead.finish(&described);
        for member in &described[done..] {
            let input = member.input();
            let _working = os::crash::working_on(input.id());
            let name = member.thin.then(|| input.index_name());
            index
                .add_summary(&input.file, member.position, name, &prevailing)
                .map_err(|cause| input.damaged(cause))?;
        }
        if !index.stored_guids.is_empty() {
            records.adopt_stored_guids(&index);
            prevailing = find_prevailing(records);
        }
        // LLVM's reader leaves a reference to an ifunc null. An ifunc has no summary, so it is never
        // dropped or internalised, and any name without a summary can stand for it.
        index.replace_null_references(llvm::guid(b"llvm.ifunc"));
        for (number, member) in thin() {
            for (guid, resolution) in records.decisions(number, member) {
                let make_weak = resolution.prevailing && resolution.linker_redefined;
                if make_weak || resolution.final_definition {
                    let name = member.input().index_name();
                    index.edit_summary(guid, name, make_weak, resolution.final_definition);
                }
            }
        }

        if members
            .windows(2)
            .any(|pair| pair[0].info().split_unit != pair[1].info().split_unit)
        {
            index.set_flag(IndexFlag::PartiallySplit);
        }
        if Switch::HotColdNew.is_on() {
            index.set_flag(IndexFlag::HotColdNew);
        }
        index.compute_liveness(
            &records.guids(|record| record.prevailing && record.outside_summary),
            &records.guids(|record| record.prevailing),
            &records.guids(|record| !record.prevailing),
            config.code.level > 0,
        );
        Ok(Self {
            index,
            members: thin().map(|(_, member)| member).collect(),
            prevailing,
        })
    }

    /// Gives each module the number that makes the names of its shared locals unique.
    ///
    /// LLVM uses a hash of the module's contents, so one edit renames symbols throughout the module
    /// and its importers. One from the source's name lets unchanged partitions stay cached.
    pub fn tag_modules(&mut self, config: &Config) -> Vec<u64> {
        let mut seen = FxHashMap::<&[u8], usize>::default();
        let tag = |member: &&'a Member| {
            let input = member.input();
            let namesakes = seen.entry(input.source_name()).or_default();
            *namesakes += 1;
            let contents = config.code.relocatable.then(|| input.content_hash());
            let tag = stable_hash(&(input.source_name(), *namesakes, contents)) | 1;
            if !config.code.relocatable
                && !config.code.exact_pipeline
                && self.index.has_hash(input.index_name())
            {
                self.index.set_hash(input.index_name(), tag);
            }
            tag
        };
        self.members.iter().map(tag).collect()
    }

    /// Decides what each module imports, exports and keeps.
    pub fn link(&mut self, config: &Config, records: &Records) -> Result<Flow> {
        let _span = trace::span("Thin link", "");
        let (index, prevailing) = (&mut self.index, &self.prevailing);
        if config.hooks.visit_index(index)? == Flow::Stop {
            return Ok(Flow::Stop);
        }
        index.collect_definitions();
        if Switch::DumpCallGraph.is_on() {
            index.print_call_graph();
        }
        index.update_visibility(
            config.code.whole_program_visibility,
            &records.guids(|record| record.export_dynamic),
        );
        index.devirtualize();
        if Switch::DisambiguateMemprof.is_on() {
            index.disambiguate_memprof(prevailing);
        }

        let mut external = records.guids(|record| record.external && record.prevailing);
        external.retain(|&guid| index.is_live(guid));
        index.export(&external);
        if config.code.level > 0 {
            // Whether `--wrap` redirects a reference depends on the object that it ends up in.
            let wrapped = records.guids(|record| record.prevailing && record.wrapped);
            if !wrapped.is_empty() {
                index.pin_users(&wrapped);
            }
            index.compute_imports(prevailing);
            remove_imports_between_groups(index, &self.members);
        }
        index.export_cfi_functions();
        index.promote_virtual_targets();
        index.internalize_and_promote(prevailing);
        index.resolve_weak(
            prevailing,
            self.members
                .first()
                .is_some_and(|first| triple::is_elf(first.input().triple())),
        );
        index.propagate_attributes(prevailing);
        index.summarize_stack_safety();
        Ok(Flow::Continue)
    }
}

fn remove_imports_between_groups(index: &mut Index, members: &[&Member]) {
    if members
        .windows(2)
        .all(|pair| pair[0].file.group == pair[1].file.group)
    {
        return;
    }
    let groups = members
        .iter()
        .map(|member| (member.input().index_name(), member.file.group));
    let groups: FxHashMap<_, _> = groups.collect();
    let mut edges = Vec::new();
    for (&destination, group) in &groups {
        let sources = index.import_sources(destination).into_iter();
        let sources = sources.filter_map(|name| groups.get_key_value(name));
        edges.extend(
            sources
                .filter(|(_, other)| *other != group)
                .map(|(&source, _)| (destination, source)),
        );
    }
    index.remove_imports(&edges);
}
