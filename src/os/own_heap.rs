//! The tuned build's heap, which is mimalloc's whatever the linker uses.
//!
//! `scripts/build-tuned.sh` points the library's allocations at mimalloc. The C library still
//! allocates for itself, as in `realpath`, so what is freed or resized may be from either heap.

use std::ffi::c_void;

use libmimalloc_sys as mimalloc;

unsafe extern "C" {
    fn __real_free(block: *mut c_void);
    fn __real_realloc(block: *mut c_void, size: usize) -> *mut c_void;
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_free(block: *mut c_void) {
    // SAFETY: the block is live and from one of the two heaps. mimalloc leaves another's alone.
    unsafe {
        if !mimalloc::mi_cfree(block) {
            __real_free(block);
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_realloc(block: *mut c_void, size: usize) -> *mut c_void {
    // SAFETY: the block is null or live, and goes to the heap that it came from.
    unsafe {
        if block.is_null() || mimalloc::mi_any_heap_contains(block) {
            mimalloc::mi_realloc(block, size)
        } else {
            __real_realloc(block, size)
        }
    }
}

pub fn tune() {}

/// Gives the system the memory that is free in the heap.
pub fn return_free_memory() {
    // SAFETY: no preconditions.
    unsafe { mimalloc::mi_collect(true) };
}
