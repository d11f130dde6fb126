//! `libingot.so`: the file that users name. It links no LLVM. It loads one engine, and forwards the
//! linker plugin ABI and the libLTO API to it.
#![allow(unsafe_code)]

mod linker;
mod lto;

use std::path::PathBuf;

use ingot_engines::{LoadedEngine, Request, Result};

/// The name by which the host loaded this library, which may be a link.
fn get_own_path() -> PathBuf {
    ingot_engines::get_library_path(get_own_path as *const () as usize).unwrap_or_default()
}

fn load_engine(request: Request) -> Result<LoadedEngine> {
    let path = get_own_path();
    request.load(&path.canonicalize().unwrap_or(path).with_file_name(""))
}
