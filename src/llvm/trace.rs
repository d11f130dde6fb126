//! LLVM's time trace, which each thread records for itself.

use std::marker::PhantomData;

use super::ffi;
use super::glue::{collect, lend};

/// The recording of the current thread. A thread has at most one.
pub struct Recording(PhantomData<*const ()>);

impl Recording {
    pub fn start(granularity_us: u32) -> Self {
        // SAFETY: touches only this thread's recorder.
        unsafe { ffi::ingot_trace_start_thread(granularity_us) };
        Self(PhantomData)
    }

    /// Leaves this thread's events for the thread that calls [`Recording::into_json`].
    pub fn hand_over(self) {
        // SAFETY: `start` ran on this thread.
        unsafe { ffi::ingot_trace_finish_thread() }
    }

    pub fn into_json(self) -> Vec<u8> {
        // SAFETY: `start` ran on this thread, and the sink takes bytes.
        collect(|bytes| unsafe { ffi::ingot_trace_json(bytes) })
    }
}

/// A named stretch of time, which ends when this is dropped. Free unless a trace is recorded.
pub struct Span(PhantomData<*const ()>);

pub fn span(name: &str, detail: &(impl AsRef<[u8]> + ?Sized)) -> Span {
    // JSON holds only UTF-8.
    let detail = String::from_utf8_lossy(detail.as_ref());
    // SAFETY: LLVM copies both strings.
    unsafe { ffi::ingot_trace_begin(lend(name), lend(&*detail)) };
    Span(PhantomData)
}

impl Drop for Span {
    fn drop(&mut self) {
        // SAFETY: matches the `ingot_trace_begin` in `span`.
        unsafe { ffi::ingot_trace_end() }
    }
}
