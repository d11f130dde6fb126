//! What may cross the C boundary: errors but no panics, and terminated text.

use std::ffi::CString;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ingot_lto::{Error, Result, panic_message};

/// Turns a panic into an error.
pub fn attempt<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|panic| Err(Error::Link(panic_message(&*panic))))
}

/// As much of the text as C would see.
pub fn c_string(text: impl AsRef<[u8]>) -> CString {
    let start = text.as_ref().split(|&byte| byte == 0).next();
    CString::new(start.unwrap_or_default()).unwrap_or_default()
}
