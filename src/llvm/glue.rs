//! Passing strings, lists and errors across the bridge.

use std::ffi::{CStr, c_void};
use std::{ptr, slice};

use inkwell::llvm_sys::error::{LLVMDisposeErrorMessage, LLVMErrorRef, LLVMGetErrorMessage};

use super::Result;
use super::ffi::{IngotGuids, IngotSink, IngotStr};

pub fn lend(bytes: &(impl AsRef<[u8]> + ?Sized)) -> IngotStr {
    let bytes = bytes.as_ref();
    IngotStr {
        data: bytes.as_ptr().cast(),
        size: bytes.len(),
    }
}

pub fn lend_guids(guids: &[u64]) -> IngotGuids {
    IngotGuids {
        data: guids.as_ptr(),
        size: guids.len(),
    }
}

/// # Safety
/// The bytes must stay valid and unchanged for `'a`.
pub unsafe fn view<'a>(text: IngotStr) -> &'a [u8] {
    if text.size == 0 {
        return &[];
    }
    // SAFETY: the caller's promise. Only an empty string has a null pointer.
    unsafe { slice::from_raw_parts(text.data.cast(), text.size) }
}

/// A sink that appends to `list`. The bridge call that gets it must write items of type `T`.
pub fn sink<T: Copy>(list: &mut Vec<T>) -> IngotSink {
    unsafe extern "C" fn append<T: Copy>(state: *mut c_void, items: *const c_void, count: usize) {
        if count > 0 {
            // SAFETY: `state` is the vector, borrowed for the call, and the bridge passes `count` items.
            unsafe {
                (*state.cast::<Vec<T>>())
                    .extend_from_slice(slice::from_raw_parts(items.cast(), count));
            }
        }
    }
    IngotSink {
        state: ptr::from_mut(list).cast(),
        append: Some(append::<T>),
    }
}

pub fn collect<T: Copy>(fill: impl FnOnce(IngotSink)) -> Vec<T> {
    let mut list = Vec::new();
    fill(sink(&mut list));
    list
}

/// Consumes the error that a bridge call has just returned.
pub fn check(error: LLVMErrorRef) -> Result<()> {
    if error.is_null() {
        return Ok(());
    }
    // SAFETY: the error is fresh and ours, and its message is copied before it is freed.
    unsafe {
        let message = LLVMGetErrorMessage(error);
        let text = CStr::from_ptr(message)
            .to_string_lossy()
            .trim_end()
            .to_owned();
        LLVMDisposeErrorMessage(message);
        Err(text)
    }
}

/// Runs a bridge call that returns a new handle through its last argument.
pub fn create<T>(call: impl FnOnce(*mut *mut T) -> LLVMErrorRef) -> Result<*mut T> {
    let mut handle = ptr::null_mut();
    check(call(&raw mut handle))?;
    Ok(handle)
}
