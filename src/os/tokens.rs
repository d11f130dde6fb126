//! Tokens from the jobserver of make, ninja or cargo.
//!
//! They are held for the whole process, so that a signal handler can give them back. Each goes back
//! as the byte that was read, as GNU make's manual requires.

use std::mem::MaybeUninit;
use std::ptr;
use std::sync::{Mutex, PoisonError};

use jobserver::{Acquired, Client};
use once_cell::sync::OnceCell;

use crate::config::MAX_JOBS;

static CLIENT: OnceCell<Option<Client>> = OnceCell::new();
static POOL: Mutex<TokenPool> = Mutex::new(TokenPool {
    held: Vec::new(),
    is_closed: false,
});

struct TokenPool {
    /// Never grows: the allocator's lock may belong to a thread that a signal has interrupted.
    held: Vec<Acquired>,
    is_closed: bool,
}

/// Returns whether there is a jobserver.
pub fn connect() -> bool {
    let create_client = || {
        // SAFETY: make names descriptors even when it has closed them, and the linker then reuses
        // the numbers for its inputs. The library is told to check that they are pipes.
        let client = unsafe { Client::from_env_ext(true) }.client.ok()?;
        let held = Vec::with_capacity(MAX_JOBS);
        with_pool(|pool| pool.held = held);
        Some(client)
    };
    CLIENT.get_or_init(create_client).is_some()
}

/// Takes a token if one is free now.
pub fn try_take() -> bool {
    with_pool(|pool| {
        let has_room = !pool.is_closed && pool.held.len() < pool.held.capacity();
        let client = CLIENT.get().and_then(Option::as_ref).filter(|_| has_room);
        let token = client.and_then(|client| client.try_acquire().ok()?);
        token.map(|token| pool.held.push(token)).is_some()
    })
}

/// Gives back up to `count` tokens.
pub fn release(count: usize) {
    if count > 0 {
        with_pool(|pool| pool.held.truncate(pool.held.len().saturating_sub(count)));
    }
}

/// Gives back every token, and takes no more. It is safe in a signal handler.
pub fn release_for_good() {
    with_pool(|pool| {
        pool.is_closed = true;
        pool.held.clear();
    });
}

/// Signals are blocked meanwhile, so a handler never waits for a lock that its own thread holds.
fn with_pool<T>(operation: impl FnOnce(&mut TokenPool) -> T) -> T {
    let (mut all_signals, mut previous_mask) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: the first call fills `all_signals`, and the second fills `previous_mask`.
    unsafe {
        libc::sigfillset(all_signals.as_mut_ptr());
        libc::pthread_sigmask(
            libc::SIG_BLOCK,
            all_signals.as_ptr(),
            previous_mask.as_mut_ptr(),
        );
    }
    let result = operation(&mut POOL.lock().unwrap_or_else(PoisonError::into_inner));
    // SAFETY: `previous_mask` was filled above.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, previous_mask.as_ptr(), ptr::null_mut()) };
    result
}
