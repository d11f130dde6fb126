//! Functions that ThinLTO need not simplify, because only inlined copies of them will be left.
//!
//! Each caller is simplified with its copy inside. So such a function is only tidied, which is
//! enough to show the inliner its size.

use std::ffi::CStr;

use crate::config::PassList;
use crate::llvm::Global;

const TIDY: &str = "sroa<modify-cfg>,early-cse<memssa>,simplifycfg,\
                    instcombine<no-verify-fixpoint>,coro-elide,simplifycfg<switch-range-to-icmp>";
/// On a function that is owed its simplification if it outlives the inliner. It survives splitting.
const POSTPONED: &CStr = c"ingot-postponed";

/// Goes just before the inliner's simplification.
pub fn postpone(passes: &mut PassList) {
    let accepts = |function: Global| {
        // The inliner takes nearly any local function that has a single call.
        let is_postponed =
            function.is_local() && function.is_called_once() && !function.has_attribute("noinline");
        // A coroutine is simplified for the sake of splitting it.
        let is_coroutine = function.has_attribute("presplitcoroutine");
        if is_postponed && !is_coroutine {
            function.add_mark(POSTPONED);
        }
        (is_postponed || !function.is_emitted()) && !is_coroutine
    };
    passes.exempt(accepts, TIDY);
}

/// Goes at the start of the tail.
pub fn catch_up(passes: &mut PassList) {
    passes.simplify(|function| function.take_mark(POSTPONED));
}
