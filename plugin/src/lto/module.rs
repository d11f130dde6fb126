//! One bitcode file, as a client sees it before the link.

use std::ffi::{CStr, CString, OsStr};
use std::sync::OnceLock;

use ingot_lto::inspect::{self, Listing};
use ingot_lto::{Error, Input, Result};
use rustc_hash::FxHashMap;

use super::abi::lto_symbol_attributes;
use super::{c_string, symbols};

/// Reads a copy of the bitcode in `file`, so that the client may free its own.
pub fn read_input(name: &OsStr, file: &[u8]) -> Result<Input> {
    let bitcode = inspect::bitcode_within(file)
        .ok_or_else(|| unusable(name, "not LLVM bitcode; compile it with -flto"))?;
    Input::new(name, bitcode.to_vec().into())
}

/// As [`read_input`], for a generator. Those have no place for a file's second module.
pub fn read_single_module(name: &OsStr, file: &[u8]) -> Result<Input> {
    let input = read_input(name, file)?;
    if input.is_split() {
        let cause = "it holds two modules; compile it with -flto, or without -fsplit-lto-unit";
        return Err(unusable(name, cause));
    }
    Ok(input)
}

pub fn unusable(name: &OsStr, cause: impl Into<String>) -> Error {
    Error::UnusableInput {
        file: name.display().to_string(),
        cause: cause.into(),
    }
}

/// What a generator keeps of a module.
#[derive(Clone)]
pub struct Source {
    pub input: Input,
    /// The triple that the client put in place of the file's.
    pub triple: Option<CString>,
    /// The size of each symbol whose comdat is chosen by size.
    pub competing_sizes: FxHashMap<Vec<u8>, u64>,
}

impl From<Input> for Source {
    fn from(input: Input) -> Self {
        Self {
            input,
            triple: None,
            competing_sizes: FxHashMap::default(),
        }
    }
}

pub struct Module {
    pub source: Source,
    pub symbols: Vec<(CString, lto_symbol_attributes)>,
    pub undefined_in_asm: Vec<CString>,
    pub has_constructors: bool,
    own_triple: CString,
    /// Read only on request, as they come with all the debug info.
    linker_options: OnceLock<CString>,
}

impl Module {
    pub fn read(name: &OsStr, file: &[u8]) -> Result<Box<Self>> {
        let input = read_single_module(name, file)?;
        let listing = Listing::new(&input)?;
        let sizes = listing.entries.iter().filter_map(|entry| {
            let size = entry.details.as_ref()?.competing_size?;
            Some((entry.symbol.name().to_vec(), size))
        });
        Ok(Box::new(Self {
            symbols: symbols::list(&listing),
            undefined_in_asm: symbols::undefined_in_asm(&listing),
            has_constructors: listing.has_constructors,
            own_triple: c_string(input.triple()),
            linker_options: OnceLock::new(),
            source: Source {
                competing_sizes: sizes.collect(),
                ..input.into()
            },
        }))
    }

    pub fn triple(&self) -> &CStr {
        self.source.triple.as_ref().unwrap_or(&self.own_triple)
    }

    pub fn linker_options(&self) -> Result<&CStr> {
        if let Some(options) = self.linker_options.get() {
            return Ok(options);
        }
        let options = inspect::linker_options(&self.source.input)?;
        Ok(self.linker_options.get_or_init(|| c_string(options)))
    }

    pub fn macho_cpu(&self) -> Result<(u32, u32)> {
        inspect::macho_cpu(self.triple().to_bytes())
            .map_err(|cause| unusable(self.source.input.name(), cause))
    }
}
