//! The process's heap, which the system's LLVM shares with the linker.

use std::ffi::c_int;
use std::sync::Mutex;

/// By default a worker's heap grows a page at a time, each with a system call.
pub fn tune() {
    const STEP: c_int = 4 << 20;
    // SAFETY: no preconditions.
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, STEP);
        // Setting the above stops this threshold from rising by itself.
        libc::mallopt(libc::M_MMAP_THRESHOLD, STEP);
    }
}

/// Gives the system the memory that is free in the heap. Each thread otherwise keeps its own.
pub fn return_free_memory() {
    // Under a linker with an allocator of its own, such as mold, the first call sets glibc's up.
    // If two threads do that at once, glibc aborts when the second one ends.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    if let Ok(_turn) = ONE_AT_A_TIME.try_lock() {
        // SAFETY: no preconditions.
        unsafe { libc::malloc_trim(0) };
    }
}
