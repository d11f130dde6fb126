//! Where a pipeline may be cut, so that partitions run the rest of it.

use crate::LLVM;
use crate::config::Phase;

/// The indices of the entries that start the tail and its cleanup. `entries` has class names.
///
/// `None` if the pipeline has no tail, or if that has a pass which may need the whole module.
pub fn find_cuts(entries: &[String], phase: Phase) -> Option<(usize, usize)> {
    let find_entry = |start: usize, prefix: &str| {
        (start..entries.len()).find(|&index| entries[index].starts_with(prefix))
    };
    let tail = match phase {
        Phase::FullLtoPostLink => {
            let splits_coroutines =
                |entry: &String| entry.starts_with("cgscc(") && entry.contains("CoroSplitPass");
            find_entry(entries.iter().position(splits_coroutines)?, "function")?
        }
        Phase::ThinLtoPostLink => find_entry(0, "RecomputeGlobalsAAPass")?,
    };
    let cleanup = find_entry(tail, "GlobalDCEPass")?;
    list_module_passes(&entries[tail..])
        .all(|pass| LLVM.partition_passes.contains(&pass))
        .then_some((tail, cleanup))
}

/// The passes and analyses in `entries` that see more than one function.
fn list_module_passes(entries: &[String]) -> impl Iterator<Item = &str> {
    let entries = entries
        .iter()
        .filter(|entry| !entry.starts_with("function"));
    // Class names are capitalised, unlike adaptors and parameters.
    entries
        .flat_map(|entry| entry.split(|letter: char| !letter.is_ascii_alphanumeric()))
        .filter(|word| word.starts_with(|letter: char| letter.is_ascii_uppercase()))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::llvm::{
        Context, Index, Machine, MachineOptions, Module, Pipeline, PipelineOptions, ProfileUse,
        Relocation, process,
    };

    fn list_stock_entries(phase: Phase, level: u8, profile: ProfileUse) -> Vec<String> {
        process::initialize();
        let (module, index) = (Module::new(c"", &Context::new(false)), Index::new());
        module.set_triple(&process::default_triple()).unwrap();
        let machine_options = MachineOptions {
            cpu: "",
            features: "",
            level,
            relocation: Relocation::Pic,
            function_sections: true,
            data_sections: true,
            address_significance: false,
            relax_relocations: false,
            verbose_asm: false,
        };
        let machine = Machine::new(&module, &machine_options).unwrap();
        let options = PipelineOptions {
            level,
            thin: phase == Phase::ThinLtoPostLink,
            vectorize: true,
            merge_functions: false,
            unified: false,
            freestanding: false,
            log_passes: false,
            profile,
            passes: "",
            alias_analyses: "",
            plugins: &[],
            unskippable_passes: &[],
            extend: &|_, _| {},
        };
        let pipeline = Pipeline::new(&module, &machine, Some(&index), &options);
        pipeline.unwrap().entries(true)
    }

    #[test]
    fn stock_tails_have_exactly_the_listed_passes() {
        let path = "profile".as_ref();
        let profiles = [
            ProfileUse::None,
            ProfileUse::Sample(path),
            ProfileUse::UseContext(path),
        ];
        let mut found = BTreeSet::new();
        for (phase, level) in [
            (Phase::FullLtoPostLink, 2),
            (Phase::FullLtoPostLink, 3),
            (Phase::ThinLtoPostLink, 1),
            (Phase::ThinLtoPostLink, 2),
            (Phase::ThinLtoPostLink, 3),
        ] {
            for profile in profiles {
                let entries = list_stock_entries(phase, level, profile);
                let (tail, cleanup) = find_cuts(&entries, phase)
                    .unwrap_or_else(|| panic!("{phase:?} O{level} has no tail: {entries:#?}"));
                found.extend(list_module_passes(&entries[tail..]).map(str::to_owned));
                let function_passes = entries[tail..cleanup].concat();
                assert!(function_passes.contains("LoopVectorizePass"));
                for pass in LLVM.unskippable_passes {
                    assert!(
                        function_passes.contains(pass),
                        "{phase:?} O{level} lacks {pass}"
                    );
                }
            }
        }
        assert_eq!(Vec::from_iter(found), LLVM.partition_passes);
    }

    #[test]
    fn an_unlisted_module_pass_prevents_the_cut() {
        let phase = Phase::ThinLtoPostLink;
        let mut entries = list_stock_entries(phase, 2, ProfileUse::None);
        entries.push("function(NewFunctionPass)".into());
        assert!(find_cuts(&entries, phase).is_some());
        entries.push("NewModulePass".into());
        assert_eq!(find_cuts(&entries, phase), None);
    }
}
