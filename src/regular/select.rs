//! Which of a module's globals move into the merged module, and in what form.

use rustc_hash::FxHashSet;

use crate::Config;
use crate::llvm::{self, Global, Index, Kind, Linkage, Module};
use crate::resolve::{Member, Unified};

/// Applies the linker's resolutions to `module`, and returns the globals to move.
pub fn select<'m>(
    member: &Member,
    module: &'m Module,
    merged: &Module,
    index: &Index,
    config: &Config,
) -> llvm::Result<Vec<Global<'m>>> {
    let remark_dead = config.remarks.file.is_some();
    let mut selected = Vec::new();
    for global in resolve(member, module, config.code.keep_link_once) {
        if member.info().has_summary && !index.is_live(global.guid()) {
            if remark_dead && global.kind() == Kind::Function {
                global.remark_dead()?;
            }
        } else if global.is_emitted()
            || merged
                .find(&global.name())
                .is_none_or(Global::is_declaration)
        {
            selected.push(global);
        }
    }
    Ok(selected)
}

fn resolve<'m>(member: &Member, module: &'m Module, keep_link_once: bool) -> Vec<Global<'m>> {
    let globals = module.globals();
    let aliases = globals.iter().filter(|global| global.kind() == Kind::Alias);
    let aliased: FxHashSet<_> = aliases.filter_map(|alias| alias.target()).collect();
    let mut kept: Vec<_> = globals
        .iter()
        .copied()
        .filter(|global| global.linkage() == Linkage::Appending)
        .collect();
    let mut losing_comdats = FxHashSet::default();

    for (symbol, resolution) in member
        .symbols()
        .filter(|(symbol, _)| !symbol.ir_name().is_empty())
    {
        let Some(global) = module.find(symbol.ir_name()) else {
            continue;
        };
        let has_equal_body = matches!(
            global.linkage(),
            Linkage::LinkOnceODR | Linkage::WeakODR | Linkage::AvailableExternally
        );
        if resolution.prevailing && !symbol.is_undefined() {
            // Others rely on this copy, so the optimiser may no longer drop it when it is unused.
            global.set_linkage(match global.linkage() {
                _ if resolution.linker_redefined => Linkage::WeakAny,
                linkage if keep_link_once => linkage,
                Linkage::LinkOnceAny => Linkage::WeakAny,
                Linkage::LinkOnceODR => Linkage::WeakODR,
                other => other,
            });
            kept.push(global);
        } else if has_equal_body && global.is_object() && !aliased.contains(&global) {
            losing_comdats.extend(global.comdat());
            global.set_linkage(Linkage::AvailableExternally);
            global.leave_comdat();
            kept.push(global);
        }
        if resolution.final_definition {
            global.set_dso_local(true);
        }
    }

    // A comdat is kept or dropped whole, so the rest of a losing one is only there to be inlined.
    let losers = globals.iter().filter(|global| {
        global
            .comdat()
            .is_some_and(|comdat| losing_comdats.contains(&comdat))
    });
    for global in losers.collect::<Vec<_>>() {
        global.set_linkage(Linkage::AvailableExternally);
        global.leave_comdat();
    }
    kept
}

/// Keeps CFI lowering from recreating, out of metadata, functions and aliases that should not be.
pub fn filter_cfi_metadata(member: &Member, module: &Module, unified: Unified) {
    if unified == Unified::Regular {
        return module.erase_named_metadata(c"cfi.functions");
    }
    let groups = module.string_lists(c"aliases");
    if groups.is_empty() {
        return;
    }
    let prevailing = member
        .file
        .symbols()
        .filter(|(_, resolution)| resolution.prevailing);
    let prevailing: FxHashSet<_> = prevailing.map(|(symbol, _)| symbol.ir_name()).collect();
    module.erase_named_metadata(c"aliases");
    for mut group in groups {
        group.retain(|name| prevailing.contains(name.as_slice()));
        if group.len() > 1 {
            module.add_string_list(c"aliases", &group);
        }
    }
}

/// The linker wraps only undefined references, and the merge is about to define these.
pub fn bind_to_wrappers(module: &Module, wrapped: &[Vec<u8>]) {
    for name in wrapped {
        let Some(reference) = module.find(name).filter(|global| !global.is_emitted()) else {
            continue;
        };
        let wrapper = [b"__wrap_", name.as_slice()].concat();
        match module.find(&wrapper).filter(|wrapper| !wrapper.is_local()) {
            Some(wrapper) => reference.redirect_to(wrapper),
            None => reference.redirect_to_new(&wrapper),
        }
    }
}
