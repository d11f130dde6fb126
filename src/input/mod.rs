//! Bitcode files as a link's inputs.

pub(crate) mod compatibility;
pub(crate) mod triple;
mod validate;

use std::ffi::{OsStr, OsString};
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use once_cell::sync::OnceCell;

use crate::llvm::{BitcodeFile, Context, Load, Module, ModuleInfo, Symbol};
use crate::{Bytes, Error, Result, os};
pub(crate) use validate::Validator;

/// The bitcode in a file: all of it, or with `fat` the `.llvm.lto` section of a fat LTO object.
pub fn find_bitcode(file: &Bytes, fat: bool) -> Option<Bytes> {
    let range = ingot_bitcode::find_bitcode(file, fat)?;
    file.slice(range.start as u64, range.len() as u64)
}

/// One bitcode file, with the symbols that a linker must resolve.
#[derive(Clone)]
pub struct Input {
    name: OsString,
    pub(crate) file: Arc<BitcodeFile>,
    symbols: Vec<Symbol>,
    pub(crate) modules: Vec<InputModule>,
    content_hash: OnceCell<blake3::Hash>,
    index_name: OnceCell<String>,
}

/// A file has two modules when its vtables were split off for regular LTO.
#[derive(Clone)]
pub(crate) struct InputModule {
    pub info: ModuleInfo,
    /// Its share of the file's symbols.
    pub symbols: Range<usize>,
}

impl Input {
    /// Reads the bitcode file or fat LTO object at `path`.
    pub fn open(path: &Path) -> Result<Self> {
        let bitcode =
            find_bitcode(&os::read_file(path)?, true).ok_or_else(|| Error::UnusableInput {
                file: path.display().to_string(),
                cause: "not LLVM bitcode; compile it with -flto".into(),
            })?;
        Self::new(path.as_os_str(), bitcode)
    }

    /// Reads `bitcode`. The name identifies it in messages, the index and the names of side files.
    pub fn new(name: &OsStr, bitcode: Bytes) -> Result<Self> {
        let _working = os::crash::working_on(name.as_bytes());
        let damaged = |cause| Error::DamagedInput {
            file: name.display().to_string(),
            cause,
        };
        check_version(name, &bitcode)?;
        let file = BitcodeFile::open(bitcode, name.as_bytes()).map_err(damaged)?;
        let (mut symbols, mut modules) = (Vec::new(), Vec::new());
        for (position, info) in file.modules().map_err(damaged)?.into_iter().enumerate() {
            let start = symbols.len();
            let all = file.symbols(position).into_iter();
            symbols.extend(all.filter(|symbol| symbol.is_global() && !symbol.is_format_specific()));
            modules.push(InputModule {
                info,
                symbols: start..symbols.len(),
            });
        }
        Ok(Self {
            name: name.to_owned(),
            file,
            symbols,
            modules,
            content_hash: OnceCell::new(),
            index_name: OnceCell::new(),
        })
    }

    /// Its identifier.
    pub fn name(&self) -> &OsStr {
        &self.name
    }

    /// Gives it another identifier.
    pub fn set_name(&mut self, name: OsString) {
        self.name = name;
    }

    /// Its global symbols. Resolutions follow this order, and a name may occur twice.
    pub fn symbols(&self) -> &[Symbol] {
        &self.symbols
    }

    /// The target that it was compiled for.
    pub fn triple(&self) -> &[u8] {
        self.file.triple()
    }

    /// The source file that it was compiled from.
    pub fn source_name(&self) -> &[u8] {
        self.file.source_name()
    }

    /// The libraries that `#pragma comment(lib)` named.
    pub fn dependent_libraries(&self) -> Vec<&[u8]> {
        self.file.dependent_libraries()
    }

    /// The bitcode itself.
    pub fn bitcode(&self) -> &[u8] {
        self.file.bytes()
    }

    /// Whether it has a ThinLTO module.
    pub fn is_thin(&self) -> bool {
        self.thin_module().is_some()
    }

    /// Whether it has a second module, as `-fsplit-lto-unit` gives a file with vtables.
    pub fn is_split(&self) -> bool {
        self.modules.len() > 1
    }

    pub(crate) fn thin_module(&self) -> Option<usize> {
        self.modules.iter().position(|module| module.info.thin)
    }

    pub(crate) fn id(&self) -> &[u8] {
        self.name.as_bytes()
    }

    /// What the index calls it, which in a distributed link is the path where jobs find it.
    pub(crate) fn index_name(&self) -> &[u8] {
        self.index_name.get().map_or(self.id(), String::as_bytes)
    }

    pub(crate) fn set_index_name(&self, name: String) {
        self.index_name.get_or_init(|| name);
    }

    pub(crate) fn content_hash(&self) -> &blake3::Hash {
        self.content_hash
            .get_or_init(|| blake3::hash(self.bitcode()))
    }

    pub(crate) fn load(&self, module: usize, context: &Rc<Context>, how: Load) -> Result<Module> {
        self.file
            .load(module, self.index_name(), context, how)
            .map_err(|cause| self.damaged(cause))
    }

    pub(crate) fn damaged(&self, cause: String) -> Error {
        Error::DamagedInput {
            file: self.name.display().to_string(),
            cause,
        }
    }

    pub(crate) fn unusable(&self, cause: impl Into<String>) -> Error {
        Error::UnusableInput {
            file: self.name.display().to_string(),
            cause: cause.into(),
        }
    }
}

/// A later LLVM's bitcode may parse and still mean something else, so it is refused outright.
fn check_version(name: &OsStr, bitcode: &[u8]) -> Result<()> {
    match ingot_bitcode::read_producer_version(bitcode) {
        Some(producer) if ingot_bitcode::parse_major(&producer) > Some(crate::LLVM.major) => {
            Err(Error::NewerInput {
                file: name.display().to_string(),
                producer,
                ours: crate::llvm_version(),
            })
        }
        _ => Ok(()),
    }
}
