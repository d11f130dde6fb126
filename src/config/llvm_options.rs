//! The options that are not in the table, and go to LLVM's own parser.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;

use super::table::nearest;
use crate::{Error, Result, llvm};

/// Gives options to LLVM's parser, for the rest of the process.
pub fn parse_llvm_options(options: &[OsString]) -> Result<()> {
    llvm::process::parse_options(options).map_err(|complaint| {
        let complaint = complaint
            .replace("  Try: 'ingot --help'", "")
            .replace("ingot: ", "")
            .replace('\n', " ");
        let mentioned = |option: &&OsString| complaint.contains(&*option.to_string_lossy());
        let ours = options
            .iter()
            .find(mentioned)
            .and_then(|option| nearest(option.as_bytes()));
        let advice = ours.map_or(String::new(), |spec| {
            format!("Ingot has '{}'. ", spec.usage())
        });
        Error::Link(format!(
            "LLVM refuses an option: {complaint}{advice}See `ingot help options`."
        ))
    })?;
    if llvm::process::Switch::TwoCodegenRounds.is_on() {
        return Err(Error::BadOption {
            option: "-codegen-data-thinlto-two-rounds".into(),
            cause: "Ingot does not support it; link twice, with -codegen-data-generate and then -codegen-data-use-path=".into(),
        });
    }
    Ok(())
}

/// The starts of the names of options that only ask for diagnostics.
const DIAGNOSTIC_PREFIXES: [&str; 12] = [
    "crash-diagnostics-dir",
    "debug-pass",
    "dump-",
    "filter-print-funcs",
    "info-output-file",
    "ir-dump-directory",
    "pass-remarks",
    "print-",
    "stats",
    "time-passes",
    "track-memory",
    "verify-",
];

/// The options that compilers and build systems pass for code generation or for the thin link.
const NON_PASS_OPTIONS: [&str; 18] = [
    "addrsig",
    "call-graph-section",
    "crel",
    "data-sections",
    "debugger-tune",
    "emulated-tls",
    "enable-jmc-instrument",
    "enable-tlsdesc",
    "function-sections",
    "generate-arange-section",
    "global-isel",
    "implicit-mapsyms",
    "import-instr-limit",
    "no-integrated-as",
    "partition-static-data-sections",
    "split-machine-functions",
    "stack-size-section",
    "strict-dwarf",
];

/// Whether any of `options` may change what an optimisation pass does.
pub fn may_tune_passes(options: &[OsString]) -> bool {
    // A word without a dash is the value of the option before it.
    let mut flags = options
        .iter()
        .filter_map(|word| ingot_args::split_flag(word));
    !flags.all(|(name, _)| {
        let name = name.to_string_lossy();
        let mut prefixes = DIAGNOSTIC_PREFIXES.iter();
        NON_PASS_OPTIONS.contains(&&*name) || prefixes.any(|prefix| name.starts_with(prefix))
    })
}
