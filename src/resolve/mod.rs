//! What the linker decided about each symbol, and what follows for each name across the link.

mod commons;
mod records;
pub(crate) mod units;

use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

pub(crate) use commons::Commons;
pub(crate) use records::Records;

use crate::llvm::{ModuleInfo, Symbol};
use crate::{Input, Result};

/// The linker's decision about one symbol of one input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, borsh::BorshSerialize)]
pub struct Resolution {
    /// This is the definition that the link keeps.
    pub prevailing: bool,
    /// The definition cannot be replaced when the program runs.
    pub final_definition: bool,
    /// Something outside the bitcode, such as a native object, may refer to it.
    pub visible_to_regular: bool,
    /// It is exported, so a shared library may refer to it.
    pub export_dynamic: bool,
    /// The linker will point the name elsewhere, as `--wrap` and `--defsym` do.
    pub linker_redefined: bool,
    /// The linker sends undefined references to this name to `__wrap_` and the name.
    pub wrapped: bool,
}

/// An input that is part of the link.
pub(crate) struct Resolved {
    pub input: Input,
    pub resolutions: Vec<Resolution>,
    /// Its index among the link's inputs.
    pub index: usize,
    /// See [`crate::Link::add_to_group`].
    pub group: usize,
}

impl Resolved {
    pub fn symbols(&self) -> impl Iterator<Item = (&Symbol, Resolution)> {
        self.input
            .symbols()
            .iter()
            .zip(self.resolutions.iter().copied())
    }

    /// The file's lines of a resolution file, which `ingot run` takes as arguments. Exports matter only
    /// under whole-program visibility and `llvm-lto2` has no flag for them, hence `lists_exports`.
    pub fn describe(&self, text: &mut Vec<u8>, lists_exports: bool) {
        let mut line = |word: &[u8]| {
            let plain = !word
                .iter()
                .any(|byte| byte.is_ascii_whitespace() || b"\"'\\".contains(byte));
            text.extend(if plain {
                word.to_vec()
            } else {
                ingot_args::quote(OsStrExt::from_bytes(word))
            });
            text.push(b'\n');
        };
        line(self.input.id());
        for (symbol, resolution) in self.symbols() {
            let Resolution {
                prevailing,
                final_definition,
                visible_to_regular,
                linker_redefined,
                ..
            } = resolution;
            let flags = [
                (b'p', prevailing),
                (b'l', final_definition),
                (b'x', visible_to_regular),
                (b'r', linker_redefined),
            ];
            let flags: Vec<u8> = flags
                .into_iter()
                .filter(|(_, set)| *set)
                .map(|(letter, _)| letter)
                .collect();
            if resolution.wrapped && prevailing {
                line(&[b"--wrap=", symbol.name()].concat());
            }
            if lists_exports && resolution.export_dynamic {
                line(&[b"--export-dynamic-symbol=", symbol.name()].concat());
            }
            line(&[b"-r=", self.input.id(), b",", symbol.name(), b",", &flags].concat());
        }
    }
}

/// One module of the link.
#[derive(Clone)]
pub(crate) struct Member {
    pub file: Arc<Resolved>,
    /// Which of the file's modules it is.
    pub position: usize,
    /// Whether it goes through ThinLTO.
    pub thin: bool,
    /// See [`units`].
    pub unit: usize,
}

impl Member {
    pub fn input(&self) -> &Input {
        &self.file.input
    }

    pub fn info(&self) -> ModuleInfo {
        self.input().modules[self.position].info
    }

    pub fn symbols(&self) -> impl Iterator<Item = (&Symbol, Resolution)> {
        let range = self.input().modules[self.position].symbols.clone();
        self.input().symbols()[range.clone()]
            .iter()
            .zip(self.file.resolutions[range].iter().copied())
    }
}

/// Which way unified bitcode goes, if the link is one of unified bitcode.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unified {
    No,
    Regular,
    Thin,
}

/// Sends each module to regular LTO or to ThinLTO. Unified bitcode may change `unified`.
pub(crate) fn route(
    files: &[Arc<Resolved>],
    unified: &mut Unified,
    merge_all: bool,
) -> Result<Vec<Member>> {
    let mut members = Vec::new();
    for file in files {
        for (position, module) in file.input.modules.iter().enumerate() {
            match (*unified, module.info.unified) {
                _ if merge_all => *unified = Unified::Regular,
                (Unified::No, true) => *unified = Unified::Thin,
                (Unified::Regular | Unified::Thin, false) => {
                    let cause = "unified LTO compilation must use compatible bitcode modules (use -funified-lto)";
                    return Err(file.input.unusable(cause));
                }
                _ => {}
            }
            members.push(Member {
                file: file.clone(),
                position,
                unit: 0,
                thin: module.info.thin && *unified != Unified::Regular,
            });
        }
    }
    Ok(members)
}
