//! State that LLVM keeps for the whole process.

use std::ffi::{CStr, CString, OsString, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::sync::{Mutex, Once, PoisonError};

use inkwell::llvm_sys::core::LLVMGetVersion;
use inkwell::llvm_sys::error_handling::LLVMInstallFatalErrorHandler;
use inkwell::targets::TargetMachine;
use once_cell::sync::OnceCell;

use super::glue::{collect, lend, sink};
use super::{Result, ffi};

/// Every option that LLVM's parser has been given, in order.
static PARSED: Mutex<Vec<OsString>> = Mutex::new(Vec::new());

/// Registers the host's target and the code generation flags.
pub fn initialize() {
    static ONCE: Once = Once::new();
    // SAFETY: no other thread uses LLVM through us until this returns.
    ONCE.call_once(|| unsafe { ffi::ingot_initialize() });
}

pub(super) fn initialize_all_targets() {
    static ONCE: Once = Once::new();
    initialize();
    // SAFETY: this happens while inputs and options are read, or in tasks that all wait here.
    ONCE.call_once(|| unsafe { ffi::ingot_initialize_all_targets() });
}

/// Registering every target takes milliseconds, which a small link for the host need not spend.
pub(super) fn initialize_for(triple: &[u8]) {
    let host = default_triple();
    let [wanted, host] = [triple, &host].map(|triple| triple.split(|&byte| byte == b'-').next());
    if wanted == host {
        initialize()
    } else {
        initialize_all_targets()
    }
}

/// The major, minor and patch numbers of the LLVM in use.
pub fn version() -> [u32; 3] {
    let [mut major, mut minor, mut patch] = [0; 3];
    // SAFETY: three valid out-pointers.
    unsafe { LLVMGetVersion(&raw mut major, &raw mut minor, &raw mut patch) };
    [major, minor, patch]
}

/// An address inside the file that holds LLVM's code.
pub fn code_address() -> usize {
    LLVMGetVersion as *const () as usize
}

pub fn default_triple() -> Vec<u8> {
    TargetMachine::get_default_triple()
        .as_str()
        .to_bytes()
        .to_vec()
}

/// Hands options to LLVM's parser, unless they are the ones that it had last.
pub fn parse_options(options: &[OsString]) -> Result<()> {
    initialize();
    let mut parsed = PARSED.lock().unwrap_or_else(PoisonError::into_inner);
    if parsed.ends_with(options) {
        return Ok(());
    }
    // An option may name a pass of any target.
    initialize_all_targets();
    let words = options.iter().map(|option| CString::new(option.as_bytes()));
    let words = words
        .collect::<std::result::Result<Vec<_>, _>>()
        .map_err(|error| error.to_string())?;
    let mut argv = vec![c"ingot".as_ptr()];
    argv.extend(words.iter().map(|word| word.as_ptr()));
    let count = c_int::try_from(argv.len()).map_err(|error| error.to_string())?;
    // Even a failed parse may have set some of them.
    parsed.extend_from_slice(options);
    let mut complaint = Vec::<u8>::new();
    // SAFETY: `argv` holds `count` terminated strings, and the lock keeps other parses out.
    if unsafe { ffi::ingot_parse_options(argv.as_ptr(), count, sink(&mut complaint)) } {
        return Ok(());
    }
    parsed.push(OsString::new());
    Err(String::from_utf8_lossy(&complaint).into_owned())
}

pub fn parsed_options() -> Vec<OsString> {
    PARSED
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .clone()
}

/// The boolean options of LLVM that only its LTO driver acts on, which is to say we do.
#[derive(Clone, Copy)]
pub enum Switch {
    Internalize,
    HotColdNew,
    DisambiguateMemprof,
    DumpCallGraph,
    TwoCodegenRounds,
}

impl Switch {
    pub fn is_on(self) -> bool {
        let name = match self {
            Self::Internalize => "enable-lto-internalization",
            Self::HotColdNew => "supports-hot-cold-new",
            Self::DisambiguateMemprof => "enable-memprof-context-disambiguation",
            Self::DumpCallGraph => "dump-thin-cg-sccs",
            Self::TwoCodegenRounds => "codegen-data-thinlto-two-rounds",
        };
        // SAFETY: each of these is a `cl::opt<bool>` in every supported LLVM.
        unsafe { ffi::ingot_option_is_on(lend(name)) }
    }
}

/// Routes LLVM's fatal errors to `handler`. If it returns, LLVM ends the process.
pub fn on_fatal_error(handler: fn(&str)) {
    static HANDLER: OnceCell<fn(&str)> = OnceCell::new();
    extern "C" fn forward(reason: *const c_char) {
        // SAFETY: LLVM passes a terminated string.
        let reason = unsafe { CStr::from_ptr(reason) }.to_string_lossy();
        if let Some(handler) = HANDLER.get() {
            let _ = std::panic::catch_unwind(|| handler(reason.trim_end()));
        }
    }
    if HANDLER.set(handler).is_ok() {
        // SAFETY: `forward` stays loaded, because the plugin is linked with `-z nodelete`.
        unsafe { LLVMInstallFatalErrorHandler(Some(forward)) };
    }
}

pub fn enable_statistics() {
    // SAFETY: sets a flag.
    unsafe { ffi::ingot_statistics_enable() }
}

pub fn statistics_json() -> Vec<u8> {
    // SAFETY: the sink takes bytes.
    collect(|bytes| unsafe { ffi::ingot_statistics_json(bytes) })
}

/// Prints what `-time-passes` and its kin have gathered.
pub fn flush_reports() {
    // SAFETY: called once the workers have finished with LLVM's streams.
    unsafe { ffi::ingot_flush_reports() }
}
