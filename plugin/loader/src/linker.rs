//! The linker plugin ABI.
//!
//! The choice of engine depends on the inputs, which the linker shows only after `onload`. So the
//! loader registers hooks of its own, and loads the engine at the first bitcode file. The engine
//! gets a copy of the transfer vector in which it registers its hooks with the loader.
//!
//! If a later file is too new for that engine, the engine restarts the linker; see
//! [`MINIMUM_VARIABLE`]. `ar` and `nm` cannot be restarted, so they get the newest engine.

use std::env;
use std::ffi::{CStr, CString, OsStr, OsString, c_int};
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use ingot_engines::{LoadedEngine, MINIMUM_VARIABLE, Request, Result};
use ingot_plugin_abi::*;
use memmap2::MmapOptions;

type Onload = unsafe extern "C" fn(*const ld_plugin_tv) -> ld_plugin_status;

/// The engine's `onload`, once an engine is chosen.
static ENGINE: OnceLock<Result<Onload>> = OnceLock::new();
/// Keeps other threads waiting until the engine has registered its hooks.
static STARTING: Mutex<()> = Mutex::new(());
/// Never held during a call to the linker or the engine, since a fatal message runs the cleanup hook.
static STATE: Mutex<State> = Mutex::new(State {
    pending_vectors: Vec::new(),
    options: Vec::new(),
    is_linker: false,
    reserved_descriptors: Vec::new(),
    message: None,
    claim_file: None,
    all_symbols_read: None,
    cleanup: None,
});

struct State {
    /// The transfer vectors that the engine has yet to see. Both clang and rustc may name the plugin.
    pending_vectors: Vec<Vec<ld_plugin_tv>>,
    options: Vec<OsString>,
    is_linker: bool,
    /// gold keeps inputs open until no descriptor is left, and loading an engine needs some.
    reserved_descriptors: Vec<File>,
    message: Option<ld_plugin_message>,
    claim_file: Option<ld_plugin_claim_file_handler>,
    all_symbols_read: Option<ld_plugin_handler>,
    cleanup: Option<ld_plugin_handler>,
}

// SAFETY: the vectors hold functions, and strings that are never changed or freed.
unsafe impl Send for State {}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The plugin's entry point. `ar` and `nm` call it again for each file.
///
/// # Safety
/// The argument must be a linker's transfer vector.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn onload(transfer_vector: *const ld_plugin_tv) -> ld_plugin_status {
    let mut vector = Vec::new();
    let mut status = LDPS_OK;
    for index in 0.. {
        // SAFETY: the vector ends at a null tag.
        let mut entry = unsafe { transfer_vector.add(index).read() };
        // SAFETY: the entry is the linker's own, and this is its call to `onload`.
        status = status.max(unsafe { intercept(&mut entry) });
        let is_last = entry.tv_tag == LDPT_NULL;
        vector.push(entry);
        if is_last {
            break;
        }
    }
    lock(&STATE).pending_vectors.push(vector);
    status
}

/// Takes what the loader needs from `entry`, and makes the entry valid after `onload` has returned.
///
/// # Safety
/// `entry` must be from the transfer vector of the current call to `onload`.
unsafe fn intercept(entry: &mut ld_plugin_tv) -> ld_plugin_status {
    let value = &mut entry.tv_u;
    // SAFETY: the tag says which field of the union is set, and the functions get the types they take.
    let status = unsafe {
        match entry.tv_tag {
            LDPT_OPTION | LDPT_OUTPUT_NAME => {
                let text = CStr::from_ptr(value.tv_string);
                let option = (entry.tv_tag == LDPT_OPTION).then(|| text.to_bytes());
                let option = option.map(|option| OsStr::from_bytes(option).into());
                lock(&STATE).options.extend::<Option<OsString>>(option);
                value.tv_string = text.to_owned().into_raw();
                None
            }
            LDPT_MESSAGE => {
                lock(&STATE).message = value.tv_message;
                None
            }
            LDPT_REGISTER_CLAIM_FILE_HOOK => {
                let register = value.tv_register_claim_file.replace(register_claim_file);
                register.map(|register| register(claim_file))
            }
            LDPT_REGISTER_ALL_SYMBOLS_READ_HOOK => {
                lock(&STATE).is_linker = true;
                lock(&STATE).reserved_descriptors = ingot_engines::reserve_descriptors();
                let register = value.tv_register_handler.replace(register_all_symbols_read);
                register.map(|register| register(all_symbols_read))
            }
            LDPT_REGISTER_CLEANUP_HOOK => {
                let register = value.tv_register_handler.replace(register_cleanup);
                register.map(|register| register(cleanup))
            }
            _ => None,
        }
    };
    status.unwrap_or(LDPS_OK)
}

extern "C" fn register_claim_file(hook: ld_plugin_claim_file_handler) -> ld_plugin_status {
    lock(&STATE).claim_file = Some(hook);
    LDPS_OK
}

extern "C" fn register_all_symbols_read(hook: ld_plugin_handler) -> ld_plugin_status {
    lock(&STATE).all_symbols_read = Some(hook);
    LDPS_OK
}

extern "C" fn register_cleanup(hook: ld_plugin_handler) -> ld_plugin_status {
    lock(&STATE).cleanup = Some(hook);
    LDPS_OK
}

fn choose_engine(producer_major: u32) -> Result<LoadedEngine> {
    let state = lock(&STATE);
    let restart_major = env::var(MINIMUM_VARIABLE).ok();
    let request = Request::from_options_and_environment(state.options.clone())?
        .with_minimum(Some(producer_major))
        .with_minimum(restart_major.and_then(|major| major.parse().ok()))
        .with_minimum((!state.is_linker).then_some(u32::MAX));
    crate::load_engine(request)
}

/// Loads the engine if there is none yet, and gives it the pending vectors. If there is no engine to
/// load, the linker gets a message of `failure_level`.
fn start_engine(producer_major: u32, failure_level: c_int) -> ld_plugin_status {
    let _starting = lock(&STARTING);
    lock(&STATE).reserved_descriptors.clear();
    // SAFETY: every engine exports `onload` with this type.
    let load = || unsafe { choose_engine(producer_major)?.get_function("onload") };
    match ENGINE.get_or_init(load) {
        Ok(onload) => {
            let vectors = std::mem::take(&mut lock(&STATE).pending_vectors);
            // SAFETY: each is a whole transfer vector.
            let statuses = vectors
                .iter()
                .map(|vector| unsafe { onload(vector.as_ptr()) });
            statuses.max().unwrap_or(LDPS_OK)
        }
        Err(error) => {
            let text = CString::new(format!("{error} [ingot]")).unwrap_or_default();
            let message = lock(&STATE).message;
            // SAFETY: the format takes the one string.
            message.map(|message| unsafe { message(failure_level, c"%s".as_ptr(), text.as_ptr()) });
            match failure_level {
                LDPL_FATAL => LDPS_ERR,
                _ => LDPS_OK,
            }
        }
    }
}

/// `None` if `file` has no bitcode. The engine reports a file that cannot be read or identified.
fn read_producer_major(file: &ld_plugin_input_file) -> Option<u32> {
    // SAFETY: like every linker, we rely on inputs not changing during the link.
    let Ok(contents) = (unsafe { MmapOptions::new().map(file.fd) }) else {
        return Some(0);
    };
    let member = contents.get(file.offset as usize..)?;
    let member = &member[..member.len().min(file.filesize as usize)];
    let bitcode = &member[ingot_bitcode::find_bitcode(member, true)?];
    Some(ingot_bitcode::read_producer_major(bitcode).unwrap_or(0))
}

unsafe extern "C" fn claim_file(
    file: *const ld_plugin_input_file,
    claimed: *mut c_int,
) -> ld_plugin_status {
    // SAFETY: the linker passes an open file and a variable for the answer.
    let (input, claimed) = unsafe { (&*file, &mut *claimed) };
    *claimed = 0;
    let producer_major = match ENGINE.get() {
        Some(_) => Some(0),
        None => read_producer_major(input),
    };
    match producer_major.map(|major| start_engine(major, LDPL_FATAL)) {
        Some(LDPS_OK) => {
            let hook = lock(&STATE).claim_file;
            // SAFETY: the linker's own arguments.
            hook.map_or(LDPS_ERR, |hook| unsafe { hook(file, claimed) })
        }
        status => status.unwrap_or(LDPS_OK),
    }
}

/// Some options apply to a link without bitcode too, but such a link can do without an engine.
extern "C" fn all_symbols_read() -> ld_plugin_status {
    let status = start_engine(0, LDPL_WARNING);
    let hook = lock(&STATE).all_symbols_read;
    hook.filter(|_| status == LDPS_OK)
        .map_or(status, |hook| hook())
}

extern "C" fn cleanup() -> ld_plugin_status {
    let hook = lock(&STATE).cleanup;
    hook.map_or(LDPS_OK, |hook| hook())
}
