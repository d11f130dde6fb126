//! The few system calls that the standard library lacks.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::io;
use std::os::fd::FromRawFd;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::boundary::c_string;

pub use ingot_lto::os::exit;

/// A file that lives in memory and goes with the process, however that ends.
pub fn memory_file(survives_exec: bool) -> io::Result<File> {
    // SAFETY: takes a terminated name, and the new descriptor is ours alone.
    unsafe {
        let descriptor = libc::memfd_create(
            c"ingot".as_ptr(),
            if survives_exec { 0 } else { libc::MFD_CLOEXEC },
        );
        if descriptor < 0 {
            Err(io::Error::last_os_error())
        } else {
            Ok(File::from_raw_fd(descriptor))
        }
    }
}

/// Raises the soft limit on open files to the hard limit.
pub fn raise_descriptor_limit() {
    let mut limit = libc::rlimit {
        rlim_cur: 0,
        rlim_max: 0,
    };
    // SAFETY: both calls take a valid structure.
    unsafe {
        if libc::getrlimit(libc::RLIMIT_NOFILE, &raw mut limit) == 0 {
            limit.rlim_cur = limit.rlim_max;
            libc::setrlimit(libc::RLIMIT_NOFILE, &raw const limit);
        }
    }
}

/// Whether `name` matches the shell wildcard `pattern`, in which `*` also matches `/`.
pub fn matches_wildcard(pattern: &[u8], name: &[u8]) -> bool {
    // SAFETY: both strings are terminated and outlive the call.
    unsafe { libc::fnmatch(c_string(pattern).as_ptr(), c_string(name).as_ptr(), 0) == 0 }
}

/// After a failure other tasks may still be inside LLVM, and would crash if its globals were freed.
pub fn skip_destructors_at_exit() {
    extern "C" fn exit_with_failure() {
        exit(1);
    }
    // SAFETY: the function stays loaded. Being the last one registered, it runs first.
    unsafe { libc::atexit(exit_with_failure) };
}

/// Runs `action` if the process ends through `exit` with a nonzero status. mold never does.
pub fn run_on_failed_exit(action: Box<dyn FnOnce() + Send>) {
    unsafe extern "C" {
        fn on_exit(handler: unsafe extern "C" fn(c_int, *mut c_void), state: *mut c_void) -> c_int;
    }
    unsafe extern "C" fn handle_exit(status: c_int, state: *mut c_void) {
        // SAFETY: `state` is the box below, and the handler runs once.
        let action = unsafe { Box::from_raw(state.cast::<Box<dyn FnOnce() + Send>>()) };
        if status != 0 {
            let _ = catch_unwind(AssertUnwindSafe(action));
        }
    }
    // SAFETY: the engine is never unloaded.
    unsafe { on_exit(handle_exit, Box::into_raw(Box::new(action)).cast()) };
}
