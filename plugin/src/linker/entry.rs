//! The functions that the linker calls. Each turns an error or a panic into a fatal message.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ingot_lto::Result;

use super::abi::{self, ld_plugin_status};
use super::host::{Host, InputFile};
use super::{Linking, claim, system};
use crate::boundary::attempt;

/// The hooks have no argument for their state.
static PLUGIN: Mutex<Option<Plugin>> = Mutex::new(None);

struct Plugin {
    host: Arc<Host>,
    linking: Option<Linking>,
}

fn plugin() -> MutexGuard<'static, Option<Plugin>> {
    PLUGIN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `work` must have released the state when it returns, as a fatal message runs the cleanup hook.
fn guarded(host: &Host, work: impl FnOnce() -> Result<()>) -> ld_plugin_status {
    let Err(error) = attempt(work) else {
        return abi::LDPS_OK;
    };
    system::skip_destructors_at_exit();
    host.fail(&error.to_string());
    abi::LDPS_ERR
}

fn with_plugin(work: impl FnOnce(&Host, Option<&mut Linking>) -> Result<()>) -> ld_plugin_status {
    let Some(host) = plugin().as_ref().map(|plugin| plugin.host.clone()) else {
        return abi::LDPS_ERR;
    };
    guarded(&host, || {
        work(
            &host,
            plugin().as_mut().and_then(|plugin| plugin.linking.as_mut()),
        )
    })
}

/// The plugin's entry point. `ar` and `nm` call it again for each file.
///
/// # Safety
/// The argument must be a linker's transfer vector.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn onload(transfer_vector: *const abi::ld_plugin_tv) -> ld_plugin_status {
    // SAFETY: the caller's promise.
    let host = Arc::new(unsafe { Host::new(transfer_vector) });
    guarded(&host, || {
        let mut plugin = plugin();
        // Both clang and rustc may name the plugin. It is then one plugin with the options of both.
        if let Some(linking) = plugin.as_mut().and_then(|plugin| plugin.linking.as_mut()) {
            return linking.options.parse(host.options.iter().cloned());
        }
        let linking = host.is_linker().then(|| Linking::new(&host)).transpose()?;
        *plugin = Some(Plugin {
            host: host.clone(),
            linking,
        });
        host.register(claim_file, all_symbols_read, cleanup)
    })
}

unsafe extern "C" fn claim_file(
    file: *const abi::ld_plugin_input_file,
    claimed: *mut c_int,
) -> ld_plugin_status {
    // SAFETY: the linker passes an open file and a place for the answer, both valid during the call.
    let (file, claimed) = unsafe { (InputFile::new(&*file), &mut *claimed) };
    *claimed = 0;
    with_plugin(|host, linking| {
        let is_ours = match linking {
            Some(linking) => linking.claim(host, &file)?,
            None => claim::list_only(host, &file, true)?,
        };
        *claimed = is_ours.into();
        if is_ours && host.quirks.holds_claimed_descriptors {
            host.release_input_file(file);
        }
        Ok(())
    })
}

extern "C" fn all_symbols_read() -> ld_plugin_status {
    with_plugin(|host, linking| linking.map_or(Ok(()), |linking| linking.all_symbols_read(host)))
}

extern "C" fn cleanup() -> ld_plugin_status {
    // The linker may fail inside one of our calls to it, and come here while we hold the state.
    if let Ok(mut plugin) = PLUGIN.try_lock() {
        plugin
            .iter_mut()
            .flat_map(|plugin| &mut plugin.linking)
            .for_each(Linking::clean_up);
    }
    abi::LDPS_OK
}
