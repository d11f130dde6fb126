//! LLVM's fatal errors, after which it can neither continue nor unwind.

use std::cell::Cell;

use crate::llvm;
use crate::os::crash;

type FatalHandler = Box<dyn FnOnce(&str)>;

thread_local! {
    static HANDLER: Cell<Option<FatalHandler>> = const { Cell::new(None) };
}

/// Takes over the errors after which LLVM would end the process.
pub fn catch_fatal_errors() {
    llvm::process::on_fatal_error(abandon_thread);
}

/// Runs `operation`. After a fatal error in it, `handler` gets the reason and the thread sleeps for
/// ever, which lets the link end with an ordinary error.
pub fn with_fatal_handler<T>(
    handler: impl FnOnce(&str) + 'static,
    operation: impl FnOnce() -> T,
) -> T {
    HANDLER.set(Some(Box::new(handler)));
    let result = operation();
    HANDLER.set(None);
    result
}

fn abandon_thread(reason: &str) {
    let Some(handler) = HANDLER.take() else {
        return crash::die_if_guarded(reason);
    };
    handler(reason);
    loop {
        std::thread::park();
    }
}
