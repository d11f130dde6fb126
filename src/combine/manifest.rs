//! What the whole module knew about its globals, and how that maps to symbols and sections.

use std::borrow::Cow;

use bstr::ByteSlice;
use object::elf;
use rustc_hash::{FxHashMap, FxHashSet};

use super::model::{Object, Section};

const TOKEN_PREFIX: &str = ".ingot.";
const TOKEN_LENGTH: usize = TOKEN_PREFIX.len() + 8;

/// The sections that `-function-sections` and `-data-sections` append a global's name to.
const SECTION_BASES: [&str; 16] = [
    ".text",
    ".rodata",
    ".data.rel.ro",
    ".data",
    ".bss",
    ".gcc_except_table",
    ".tdata",
    ".tbss",
    ".ltext",
    ".lrodata",
    ".ldata.rel.ro",
    ".ldata",
    ".lbss",
    ".sdata",
    ".sbss",
    ".srodata",
];
/// What may come between the base and the global's name.
const SECTION_CLASSES: [&str; 7] = [
    "hot.",
    "unlikely.",
    "startup.",
    "exit.",
    "unknown.",
    "split.",
    "eh.",
];
/// Arm's unwind sections append the name of their function's section, unless that is `.text`.
const ARM_UNWIND_SECTIONS: [&str; 2] = [".ARM.exidx", ".ARM.extab"];

/// The end of a temporary name, by which [`Manifest::restore_name`] finds it inside other names.
pub fn format_token(number: u32) -> String {
    format!("{TOKEN_PREFIX}{number:08x}")
}

#[derive(Clone, Default, PartialEq, Eq)]
pub enum Output {
    #[default]
    Combined,
    /// One object for each partition. A local that two of them share is hidden and has `suffix`.
    Separate { suffix: String },
}

impl Output {
    /// The index of the object that `partition` becomes part of.
    pub(super) fn get_file_index(&self, partition: usize) -> usize {
        if *self == Self::Combined {
            0
        } else {
            partition
        }
    }
}

/// One global that the module defines.
#[derive(Clone, Copy, Default)]
pub struct Entry {
    /// Its position in the order in which LLVM emits the module.
    pub rank: usize,
    pub is_function: bool,
    /// It is local in the module, and hidden in its partition so that others can refer to it.
    pub is_shared_local: bool,
    pub is_private: bool,
    /// It is the alias by which other partitions reach the exported global of the same rank.
    pub is_local_alias: bool,
    /// `GlobalDCE` would remove it if nothing referred to it.
    pub is_discardable: bool,
    /// The size of an alias of a private global. In a partition it inherits that global's size.
    pub size: Option<u64>,
}

#[derive(Default)]
pub struct Manifest {
    pub output: Output,
    /// By the symbol name that the partitions use.
    pub entries: FxHashMap<Vec<u8>, Entry>,
    /// By token: a temporary name, which ends in the token, and the name in the whole module.
    pub renames: FxHashMap<Vec<u8>, (Vec<u8>, Vec<u8>)>,
    /// The names that the module declares `extern_weak`.
    pub weak_declarations: FxHashSet<Vec<u8>>,
    /// The section names that attributes and asm ask for.
    pub explicit_sections: FxHashSet<Vec<u8>>,
    /// The index of the partition that has the module's asm.
    pub asm_partition: usize,
    /// Partitions gave each global its own section, though the link did not ask for that.
    pub folds_sections: bool,
    /// The call-graph profile from before the split: a caller, a callee and a weight for each edge.
    pub call_edges: Vec<([Vec<u8>; 2], u64)>,
    /// Whether the partitions' compile units are to be merged into one for each source file.
    pub merges_debug_info: bool,
}

/// The global that a section is named after.
#[derive(Clone, Copy)]
pub(super) struct Owner {
    pub entry: Entry,
    /// The length of the section's name without `-function-sections` and `-data-sections`.
    pub base_length: usize,
}

/// The manifest's entries, by the ids of the symbols and sections that were read.
pub(super) struct Origins {
    pub symbols: Vec<Option<Entry>>,
    pub sections: Vec<Option<Owner>>,
}

impl Manifest {
    /// Replaces each temporary name inside `text`.
    pub fn restore_name<'text>(&self, text: &'text [u8]) -> Cow<'text, [u8]> {
        let (mut restored, mut copied) = (Vec::new(), 0);
        for start in text.find_iter(TOKEN_PREFIX) {
            let end = start + TOKEN_LENGTH;
            if let Some((temporary, original)) = text
                .get(start..end)
                .and_then(|token| self.renames.get(token))
                && let Some(before) = text[copied..end].strip_suffix(temporary.as_slice())
            {
                restored.extend([before, original].concat());
                copied = end;
            }
        }
        if copied == 0 {
            return text.into();
        }
        restored.extend(&text[copied..]);
        restored.into()
    }

    pub(super) fn find_origins(&self, object: &Object) -> Origins {
        let symbols = object.symbols.iter().map(|symbol| {
            let is_definition = (symbol.section()).map_or(
                !symbol.is_undefined() && symbol.kind != elf::STT_FILE,
                |section| object[section].kind != elf::SHT_GROUP,
            );
            is_definition.then(|| self.entries.get(&*symbol.name).copied())?
        });
        let sections = object.sections.iter();
        Origins {
            symbols: symbols.collect(),
            sections: sections.map(|section| self.find_owner(section)).collect(),
        }
    }

    fn find_owner(&self, section: &Section) -> Option<Owner> {
        if section.has_flag(elf::SHF_MERGE) || self.explicit_sections.contains(&*section.name) {
            return None;
        }
        let in_unwind_name = ARM_UNWIND_SECTIONS
            .iter()
            .find_map(|prefix| section.name.strip_prefix(prefix.as_bytes()));
        let name = in_unwind_name.unwrap_or(&section.name);
        let (base, rest) = SECTION_BASES.iter().find_map(|base| {
            let rest = name.strip_prefix(base.as_bytes())?;
            (rest.is_empty() || rest[0] == b'.').then(|| (base, rest.get(1..).unwrap_or_default()))
        })?;
        let start = section.name.len() - name.len();
        if let Some(entry) = self.find_entry(rest) {
            let is_omitted = in_unwind_name.is_some() && *base == ".text";
            let base_length = start + if is_omitted { 0 } else { base.len() };
            return Some(Owner { entry, base_length });
        }
        SECTION_CLASSES.iter().find_map(|class| {
            let global = rest.strip_prefix(class.as_bytes())?;
            // The parts of a function that LLVM splits off always have their own sections.
            let is_part = matches!(*class, "split." | "eh.");
            Some(Owner {
                entry: self.find_entry(global)?,
                base_length: section.name.len() - if is_part { 0 } else { global.len() },
            })
        })
    }

    /// A private global that the manifest lacks is one that a partition's passes have appended.
    fn find_entry(&self, name: &[u8]) -> Option<Entry> {
        let appended = Entry {
            rank: self.entries.len(),
            is_private: true,
            is_discardable: true,
            ..Entry::default()
        };
        (self.entries.get(name).copied()).or(name.starts_with(b".L").then_some(appended))
    }
}
