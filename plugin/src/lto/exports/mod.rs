//! The exported functions. The header documents them, and what their callers must promise.
//!
//! A handle is a `Box` that the client owns, and reaches us as a reference.
#![allow(unsafe_code)]

mod arguments;
mod module;
mod regular;
mod thin;

use std::cell::RefCell;
use std::ffi::{CString, c_char, c_int, c_uint};
use std::io::{self, Write};
use std::sync::LazyLock;

use ingot_lto::{Diagnostic, Error, Result, Severity, inspect};

use self::arguments::{Text, words};
use super::{abi, attempt, c_string, options};

thread_local! {
    /// Linkers read their files on many threads, so each has its own.
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

fn set_error(error: &Error) {
    LAST_ERROR.set(c_string(error.to_string()));
}

/// Leaves an error or a panic for `lto_get_error_message`.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Option<T> {
    attempt(work).inspect_err(set_error).ok()
}

/// For a generator that has no diagnostic handler.
fn print(diagnostic: &Diagnostic) {
    let kind = if diagnostic.severity == Severity::Note {
        "note"
    } else {
        "warning"
    };
    let _ = writeln!(io::stderr(), "ingot: {kind}: {}", diagnostic.message);
}

/// The item of a list that the client has asked for by number.
fn item<T>(list: &[T], index: usize) -> Option<&T> {
    let missing = || {
        Error::Link(format!(
            "index {index} is past the end of a list of {}",
            list.len()
        ))
    };
    guarded(|| list.get(index).ok_or_else(missing))
}

fn count<T>(list: &[T]) -> c_uint {
    list.len().try_into().unwrap_or(c_uint::MAX)
}

#[unsafe(no_mangle)]
extern "C" fn lto_api_version() -> c_uint {
    abi::LTO_API_VERSION
}

#[unsafe(no_mangle)]
extern "C" fn lto_get_version() -> Text {
    static VERSION: LazyLock<CString> = LazyLock::new(|| {
        let (llvm, ours) = (ingot_lto::llvm_version(), ingot_lto::VERSION);
        c_string(format!("LLVM version {llvm} (Ingot {ours})"))
    });
    Text::lend(Some(&VERSION))
}

#[unsafe(no_mangle)]
extern "C" fn lto_get_error_message() -> *const c_char {
    LAST_ERROR.with_borrow(|message| message.as_ptr())
}

#[unsafe(no_mangle)]
extern "C" fn lto_initialize_disassembler() {
    inspect::initialize_disassemblers();
}

#[unsafe(no_mangle)]
extern "C" fn lto_runtime_lib_symbols_list(size: &mut usize) -> *const Text {
    static NAMES: LazyLock<Vec<CString>> =
        LazyLock::new(|| inspect::runtime_calls().into_iter().map(c_string).collect());
    static POINTERS: LazyLock<Vec<Text>> =
        LazyLock::new(|| NAMES.iter().map(|name| Text::lend(Some(name))).collect());
    *size = POINTERS.len();
    POINTERS.as_ptr()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn lto_set_debug_options(list: *const Text, number: c_int) {
    // SAFETY: the header asks for that many strings.
    guarded(|| options::parse_early(unsafe { words(list, number) }));
}

#[unsafe(no_mangle)]
unsafe extern "C" fn thinlto_debug_options(list: *const Text, number: c_int) {
    // SAFETY: the header asks for that many strings.
    guarded(|| options::parse_thin(unsafe { words(list, number) }));
}
