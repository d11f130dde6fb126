//! Strings and buffers as they cross the C ABI.

use std::ffi::{CStr, OsStr, OsString, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{ptr, slice};

/// A `const char *`. One that the client passes is null, or terminated and valid during the call.
#[repr(transparent)]
pub struct Text(*const c_char);

// SAFETY: nothing is written through the pointer.
unsafe impl Send for Text {}
// SAFETY: as above.
unsafe impl Sync for Text {}

impl Text {
    /// A result for the client, which we never read ourselves.
    pub fn lend(text: Option<&CStr>) -> Self {
        Self(text.map_or(ptr::null(), CStr::as_ptr))
    }

    /// Null counts as empty.
    pub fn bytes(&self) -> &[u8] {
        if self.0.is_null() {
            return &[];
        }
        // SAFETY: only arguments are read, and the client keeps those valid.
        unsafe { CStr::from_ptr(self.0) }.to_bytes()
    }

    pub fn string(&self) -> String {
        String::from_utf8_lossy(self.bytes()).into()
    }

    pub fn path(&self) -> &Path {
        OsStr::from_bytes(self.bytes()).as_ref()
    }

    /// An empty path turns a setting off.
    pub fn optional_path(&self) -> Option<PathBuf> {
        (!self.bytes().is_empty()).then(|| self.path().into())
    }

    /// What to call a buffer in messages.
    pub fn name(&self) -> &OsStr {
        match self.bytes() {
            b"" => OsStr::new("<memory>"),
            name => OsStr::from_bytes(name),
        }
    }
}

/// A null pointer or a negative length gives no items.
///
/// # Safety
/// Otherwise that many items must stay valid for `'a`.
pub unsafe fn items<'a, T>(start: *const T, length: impl TryInto<usize>) -> &'a [T] {
    match length.try_into() {
        // SAFETY: the caller's promise.
        Ok(length) if !start.is_null() => unsafe { slice::from_raw_parts(start, length) },
        _ => &[],
    }
}

/// # Safety
/// As for [`items`].
pub unsafe fn words(list: *const Text, number: c_int) -> Vec<OsString> {
    // SAFETY: the caller's promise.
    let list = unsafe { items(list, number) };
    list.iter().map(|word| word.path().into()).collect()
}
