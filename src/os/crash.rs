//! Ending cleanly when LLVM crashes or the user interrupts.
//!
//! A program that owns its process calls [`crate::guard_process`]. A crash during work on a module then becomes an
//! error that names the module. After that or an interrupt, no jobserver token is lost and no
//! registered file is left.

use std::cell::Cell;
use std::ffi::{CString, c_int, c_void};
use std::io::IoSlice;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, Ordering};
use std::time::Duration;
use std::{mem, ptr};

use once_cell::sync::OnceCell;

use super::tokens;
use crate::Error;

const CRASHES: [c_int; 6] = [
    libc::SIGSEGV,
    libc::SIGBUS,
    libc::SIGILL,
    libc::SIGFPE,
    libc::SIGABRT,
    libc::SIGTRAP,
];
const INTERRUPTS: [c_int; 4] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT];
const HANDLER_STACK_BYTES: usize = 64 << 10;
const CRASH_MESSAGE: &[u8] =
    b"LLVM crashed. If compiling the file again does not help, try -plugin-opt=verify and report it";
/// How long a crashed worker waits for each input to be validated. The wait is bounded because the
/// worker may hold a lock that validation needs.
const PENDING_TIMEOUT_MILLISECONDS: u32 = 20_000;

/// The actions that our handlers replaced.
static REPLACED: OnceCell<Vec<(c_int, libc::sigaction)>> = OnceCell::new();
/// The files to delete, as a list that only grows, so that a handler can walk it.
static LITTER: AtomicPtr<Litter> = AtomicPtr::new(ptr::null_mut());

/// While a worker's crash is pending, the milliseconds that it still waits. Otherwise 0.
static PENDING_MILLISECONDS: AtomicU32 = AtomicU32::new(0);

struct Litter {
    path: CString,
    next: *mut Litter,
}

thread_local! {
    static MODULE: Cell<Option<*const [u8]>> = const { Cell::new(None) };
    static IS_WORKER: Cell<bool> = const { Cell::new(false) };
}

/// Names the module that this thread works on, until it is dropped.
pub(crate) struct Working {
    outer: Option<*const [u8]>,
    _name: Vec<u8>,
}

pub(crate) fn working_on(module: &[u8]) -> Working {
    let name = module.to_vec();
    Working {
        outer: MODULE.replace(Some(name.as_slice())),
        _name: name,
    }
}

impl Drop for Working {
    fn drop(&mut self) {
        MODULE.set(self.outer);
    }
}

/// Calls `operation` with the name in this thread's innermost [`Working`].
pub(crate) fn with_module_name<T>(operation: impl FnOnce(&[u8]) -> T) -> T {
    // SAFETY: the guard owns the name for as long as it is set.
    operation(MODULE.get().map_or(b"the link", |name| unsafe { &*name }))
}

/// Installs the signal handlers. Signals that are not about our work go on to the earlier ones.
pub(crate) fn guard() {
    REPLACED.get_or_init(|| {
        let install = |signal| {
            // SAFETY: a zeroed action is valid, and the handler calls only signal-safe functions.
            unsafe {
                let (mut action, mut replaced): (libc::sigaction, libc::sigaction) =
                    (mem::zeroed(), mem::zeroed());
                libc::sigaction(signal, ptr::null(), &raw mut replaced);
                action.sa_sigaction = on_signal as *const () as usize;
                action.sa_flags = libc::SA_ONSTACK | libc::SA_SIGINFO;
                if replaced.sa_sigaction != libc::SIG_IGN {
                    libc::sigaction(signal, &raw const action, ptr::null_mut());
                }
                (signal, replaced)
            }
        };
        CRASHES.into_iter().chain(INTERRUPTS).map(install).collect()
    });
}

/// Has a regular file, or an empty folder, deleted if the process crashes or is interrupted.
/// Later ones go first.
pub fn delete_on_crash(path: &Path) {
    let Ok(path) = CString::new(path.as_os_str().as_bytes()) else {
        return;
    };
    let litter = Box::leak(Box::new(Litter {
        path,
        next: ptr::null_mut(),
    }));
    let _ = LITTER.try_update(Ordering::AcqRel, Ordering::Acquire, |next| {
        litter.next = next;
        Some(&raw mut *litter)
    });
}

/// Gives the thread a stack for the handler, since the crash may be that its own ran out.
pub(crate) fn prepare_thread() {
    mem::forget(SignalStack::install());
}

/// As [`prepare_thread`], for a thread whose crash stays pending while the inputs are validated.
pub(crate) fn prepare_worker() {
    prepare_thread();
    IS_WORKER.set(true);
}

/// A thread's stack for the signal handler, until it is dropped.
pub(crate) struct SignalStack(Vec<u8>);

impl SignalStack {
    pub fn install() -> Option<Self> {
        REPLACED.get()?;
        let mut stack = Self(Vec::with_capacity(HANDLER_STACK_BYTES));
        stack.set_flags(0);
        Some(stack)
    }

    fn set_flags(&mut self, ss_flags: c_int) {
        let stack = libc::stack_t {
            ss_sp: self.0.as_mut_ptr().cast(),
            ss_flags,
            ss_size: HANDLER_STACK_BYTES,
        };
        // SAFETY: the stack is disabled before its memory is freed.
        unsafe { libc::sigaltstack(&raw const stack, ptr::null_mut()) };
    }
}

impl Drop for SignalStack {
    fn drop(&mut self) {
        self.set_flags(libc::SS_DISABLE);
    }
}

/// Whether a worker has crashed and waits for [`finish_pending`].
pub(crate) fn is_pending() -> bool {
    PENDING_MILLISECONDS.load(Ordering::Acquire) > 0
}

/// Restarts the timeout of a pending crash.
pub(crate) fn extend_pending() {
    let restart = |left| (left > 0).then_some(PENDING_TIMEOUT_MILLISECONDS);
    let _ = PENDING_MILLISECONDS.try_update(Ordering::AcqRel, Ordering::Acquire, restart);
}

/// Ends the process with `cause`, or without one lets the crashed worker report its crash.
pub(crate) fn finish_pending(cause: Option<Error>) -> ! {
    if let Some(cause) = cause {
        exit_with_error([cause.to_string().as_bytes(), b"", b"", b""]);
    }
    loop {
        PENDING_MILLISECONDS.store(0, Ordering::Release);
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// Reports a fatal error and ends the process, if that is ours to do.
pub(crate) fn die_if_guarded(reason: &str) {
    if REPLACED.get().is_some() {
        die(reason.as_bytes());
    }
}

extern "C" fn on_signal(signal: c_int, info: *mut libc::siginfo_t, _context: *mut c_void) {
    if CRASHES.contains(&signal) && MODULE.get().is_some() {
        if IS_WORKER.get() {
            wait_for_validation();
        }
        die(CRASH_MESSAGE);
    }
    clean_up();
    let replaced = REPLACED
        .get()
        .and_then(|actions| actions.iter().find(|(replaced, _)| *replaced == signal));
    // SAFETY: puts back the earlier action, which gets the signal once this handler returns. The
    // kernel passes a valid `info`.
    unsafe {
        match replaced {
            Some((_, action)) => libc::sigaction(signal, action, ptr::null_mut()),
            None => libc::signal(signal, libc::SIG_DFL) as c_int,
        };
        // A memory fault recurs by itself, with the address by which mold detects a full disk.
        if !(matches!(signal, libc::SIGSEGV | libc::SIGBUS) && (*info).si_code > 0) {
            libc::raise(signal);
        }
    }
}

fn wait_for_validation() {
    PENDING_MILLISECONDS.store(PENDING_TIMEOUT_MILLISECONDS, Ordering::Release);
    let count_down = |left: u32| left.checked_sub(10);
    while (PENDING_MILLISECONDS.try_update(Ordering::AcqRel, Ordering::Acquire, count_down)).is_ok()
    {
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn die(reason: &[u8]) -> ! {
    with_module_name(|module| exit_with_error([b"while working on ", module, b": ", reason]))
}

fn exit_with_error([first, second, third, fourth]: [&[u8]; 4]) -> ! {
    static IS_DYING: AtomicBool = AtomicBool::new(false);
    while IS_DYING.swap(true, Ordering::AcqRel) {
        // SAFETY: another thread is ending the process.
        unsafe { libc::pause() };
    }
    let parts = [b"ingot: error: ", first, second, third, fourth, b"\n"].map(IoSlice::new);
    // SAFETY: `IoSlice` has the layout of `iovec`. One call keeps other threads' output out.
    unsafe {
        libc::writev(
            libc::STDERR_FILENO,
            parts.as_ptr().cast(),
            parts.len() as c_int,
        )
    };
    clean_up();
    // SAFETY: other threads may be inside LLVM, so its destructors must not run.
    unsafe { libc::_exit(1) }
}

fn clean_up() {
    tokens::release_for_good();
    super::scratch::clean_up();
    let mut next = LITTER.swap(ptr::null_mut(), Ordering::AcqRel);
    // SAFETY: entries are never freed, and the status is read only if the call has filled it.
    unsafe {
        while let Some(litter) = next.as_ref() {
            let mut status: libc::stat = mem::zeroed();
            libc::lstat(litter.path.as_ptr(), &raw mut status);
            match status.st_mode & libc::S_IFMT {
                libc::S_IFREG => libc::unlink(litter.path.as_ptr()),
                libc::S_IFDIR => libc::rmdir(litter.path.as_ptr()),
                _ => 0,
            };
            next = litter.next;
        }
    }
}
