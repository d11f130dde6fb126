//! Everything in Rust that differs between versions of LLVM. `src/llvm/bridge/version.h` has the
//! differences in C++.

/// The properties of one major version of LLVM.
#[derive(Debug)]
pub struct LlvmVersion {
    /// The major version.
    pub major: u32,
    /// The format version of the ThinLTO index that it writes.
    pub summary_version: u64,
    /// Whether to prefer the Rust toolchain's profile-optimised libLLVM of this version.
    pub prefers_rust_library: bool,
    /// The module and call-graph passes that may run in a partition, by class name. A pipeline that
    /// has any other after its split point is split after optimisation. Function passes need no entry.
    pub partition_passes: &'static [&'static str],
    /// The function passes that an older compiler may have left to code generation. They run even
    /// on a function that skips the rest.
    pub unskippable_passes: &'static [&'static str],
    /// The oldest LLVM whose unsplit coroutines it compiles correctly.
    pub oldest_coroutine_producer: u32,
    /// The oldest LLVM whose profile runtime reads the counters that it instruments code with.
    pub oldest_profile_runtime: u32,
    /// Whether its pipelines interchange loops by default.
    pub interchanges_loops: bool,
    /// What `llvm-lto2` adds to the name of its output for a time trace.
    pub time_trace_suffix: &'static str,
}

/// The supported versions, oldest first.
pub const LLVM_VERSIONS: [LlvmVersion; 2] = [
    LlvmVersion {
        major: 22,
        summary_version: 12,
        // Rust's LLVM 22 has a miscompile, LLVM bug 208611.
        prefers_rust_library: false,
        partition_passes: &[
            "AllocTokenPass",
            "CGProfilePass",
            "ConstantMergePass",
            "CoroCleanupPass",
            "EliminateAvailableExternallyPass",
            "GlobalDCEPass",
            "GlobalsAA",
            "LowerTypeTestsPass",
            "OpenMPOptCGSCCPass",
            "PostOrderFunctionAttrsPass",
            "RecomputeGlobalsAAPass",
            "RelLookupTableConverterPass",
        ],
        unskippable_passes: &[],
        oldest_coroutine_producer: 0,
        oldest_profile_runtime: 0,
        interchanges_loops: false,
        time_trace_suffix: ".time-trace",
    },
    LlvmVersion {
        major: 23,
        summary_version: 14,
        prefers_rust_library: true,
        partition_passes: &[
            "AllocTokenPass",
            "CGProfilePass",
            "ConstantMergePass",
            "CoroCleanupPass",
            "DropTypeTestsPass",
            "EliminateAvailableExternallyPass",
            "GlobalDCEPass",
            "GlobalsAA",
            "LowerCommentStringPass",
            "LowerTypeTestsPass",
            "OpenMPOptCGSCCPass",
            "PostOrderFunctionAttrsPass",
            "RecomputeGlobalsAAPass",
            "RelLookupTableConverterPass",
        ],
        unskippable_passes: &["MergeICmpsPass", "ExpandMemCmpPass"],
        oldest_coroutine_producer: 23,
        oldest_profile_runtime: 23,
        interchanges_loops: true,
        time_trace_suffix: ".time-trace.json",
    },
];

/// The entry of [`LLVM_VERSIONS`] for `major`.
pub const fn find_version(major: u32) -> Option<&'static LlvmVersion> {
    let mut remaining: &'static [LlvmVersion] = &LLVM_VERSIONS;
    while let [version, rest @ ..] = remaining {
        if version.major == major {
            return Some(version);
        }
        remaining = rest;
    }
    None
}
