//! Changing to a newer engine, when an input turns out to need one.

use ingot_engines::{MINIMUM_VARIABLE, find_installed};
use ingot_lto::config::Options;
use ingot_lto::{Error, LLVM};

use super::command_line::CommandLine;
use super::restart::Restart;

/// Returns `error` only if no other installed engine can do better.
pub fn restart_if_too_old(error: Error, options: &Options, line: &CommandLine) -> Error {
    let Error::NewerInput { producer, .. } = &error else {
        return error;
    };
    let Some(major) = ingot_bitcode::parse_major(producer) else {
        return error;
    };
    // An engine that is too old after a restart was the only choice, as when another plugin has
    // loaded its LLVM.
    let was_restarted = std::env::var(MINIMUM_VARIABLE).is_ok_and(|text| text == major.to_string());
    let mut installed = find_installed(&ingot_lto::get_plugin_directory()).into_iter();
    let has_newer = installed.any(|engine| engine.version.major > LLVM.major);
    if !has_newer || was_restarted || options.config.llvm_version.is_some() {
        return error;
    }
    let mut restart = Restart::new(line);
    restart
        .environment
        .push((MINIMUM_VARIABLE, major.to_string().into()));
    restart.run(&format!(
        "set {MINIMUM_VARIABLE}={major} in its environment"
    ))
}
