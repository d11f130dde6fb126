//! Loading an engine into this process.
//!
//! An engine names no libLLVM as a dependency. Its library is loaded first, into the global scope,
//! so one build of an engine runs on any libLLVM of its major version.
#![allow(unsafe_code)]

use std::ffi::{CStr, OsStr, c_int, c_uint, c_void};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_LAZY, RTLD_LOCAL, RTLD_NOW};

use crate::{Engine, Error, LlvmVersion, Result};

/// A libLLVM that is in this process.
pub(crate) struct ResidentLlvm {
    pub major: u32,
    path: PathBuf,
}

/// An engine that stays loaded until the process ends.
pub struct LoadedEngine {
    /// The version that it is built for.
    pub version: &'static LlvmVersion,
    library: &'static Library,
}

impl LoadedEngine {
    pub(crate) fn load(engine: &Engine, resident: Option<ResidentLlvm>) -> Result<Self> {
        let expected = engine.version.major;
        let path = resident.map_or_else(|| engine.get_library_path(), |resident| resident.path);
        // A library finds its dependencies relative to the name by which it is opened.
        if let Ok(real_path) = path.canonicalize()
            && read_major(open(&real_path, RTLD_LAZY | RTLD_GLOBAL)?) != Some(expected)
        {
            return Err(Error(format!(
                "{} is not LLVM {expected}; replace it, or install Ingot again",
                path.display()
            )));
        }
        Ok(Self {
            version: engine.version,
            library: open(&engine.get_engine_path(), RTLD_NOW | RTLD_LOCAL)?,
        })
    }

    /// One of the engine's exported functions.
    ///
    /// # Safety
    /// `Function` must be the pointer type of the function that is exported as `name`.
    pub unsafe fn get_function<Function: Copy>(&self, name: &str) -> Result<Function> {
        // SAFETY: the caller's promise. The library is never unloaded.
        let symbol = unsafe { self.library.get::<Function>(name) };
        symbol.map(|symbol| *symbol).map_err(describe_failure)
    }
}

fn open(path: &Path, flags: c_int) -> Result<&'static Library> {
    // SAFETY: runs the initialisers of a library of the installation, which is never unloaded.
    let library = unsafe { Library::open(Some(path), flags) };
    Ok(Box::leak(Box::new(library.map_err(describe_failure)?)))
}

fn describe_failure(error: libloading::Error) -> Error {
    // The source has the dynamic loader's message, which names the file.
    let cause = std::error::Error::source(&error).unwrap_or(&error);
    Error(format!(
        "cannot load an engine: {cause}; install Ingot again"
    ))
}

fn read_major(library: &Library) -> Option<u32> {
    type GetVersion = unsafe extern "C" fn(*mut c_uint, *mut c_uint, *mut c_uint);
    let [mut major, mut minor, mut patch] = [0; 3];
    // SAFETY: this is the function's type in LLVM's C API, and the out-pointers are valid.
    unsafe {
        let get_version = library.get::<GetVersion>("LLVMGetVersion").ok()?;
        get_version(&raw mut major, &raw mut minor, &raw mut patch);
    }
    Some(major)
}

/// The libLLVM that the host program, or another plugin, has loaded.
pub(crate) fn find_resident_llvm() -> Option<ResidentLlvm> {
    unsafe extern "C" fn visit(
        library: *mut libc::dl_phdr_info,
        _: usize,
        found: *mut c_void,
    ) -> c_int {
        // SAFETY: the dynamic loader passes a terminated name, and `found` is the variable below.
        let (name, found) = unsafe {
            (
                CStr::from_ptr((*library).dlpi_name),
                &mut *found.cast::<Option<PathBuf>>(),
            )
        };
        let path = Path::new(OsStr::from_bytes(name.to_bytes()));
        let file_name = path.file_name().unwrap_or_default();
        if file_name.as_bytes().starts_with(b"libLLVM") {
            *found = Some(path.to_owned());
        }
        found.is_some().into()
    }
    let mut found = None::<PathBuf>;
    // SAFETY: the callback gets `found`, which outlives the call.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut found).cast()) };
    let path = found?;
    let major = read_major(open(&path, RTLD_LAZY).ok()?)?;
    Some(ResidentLlvm { major, path })
}

/// The path by which the library that holds `address` was loaded.
pub fn get_library_path(address: usize) -> Option<PathBuf> {
    let mut library = MaybeUninit::uninit();
    // SAFETY: the description is read only if the call has filled it.
    let name = unsafe {
        (libc::dladdr(address as *const c_void, library.as_mut_ptr()) != 0)
            .then(|| CStr::from_ptr(library.assume_init().dli_fname))?
    };
    Some(OsStr::from_bytes(name.to_bytes()).into())
}
