//! Collects the settings that all of a link's cache keys cover.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::identity::BuildIdentity;
use super::key::{Key, KeyInput, RemoteCompilerKey, SettingsKey};
use crate::config::{CodeOptions, Distributor};
use crate::{Config, os};

/// Whether the objects depend on something that no key can cover.
pub fn has_unknown_inputs(config: &Config) -> bool {
    let distributor = config.distributor.as_ref();
    config.code.has_undeclared_plugin_inputs()
        || distributor.is_some_and(|it| !it.runs_ingot() && it.compiler_id.is_none())
}

/// `None` if a file that the settings name cannot be read.
pub fn compute_settings_key(
    config: &Config,
    build: &BuildIdentity,
    llvm_options: Vec<OsString>,
) -> Option<Key> {
    let distributor = config.distributor.as_ref();
    let compiler_arguments = distributor
        .into_iter()
        .flat_map(|it| it.leading_arguments.iter().chain(&it.compiler_arguments));
    let remote_compiler = distributor.and_then(describe_remote_compiler);
    let mut files = files_read(&config.code, &llvm_options);
    if remote_compiler.is_some() {
        files.extend(compiler_arguments.flat_map(|argument| find_named_files(argument)));
    }
    let hash_file = |file: &PathBuf| Some(blake3::hash(&os::read_file(file).ok()?).into());
    Some(Key::new(&KeyInput::Settings(SettingsKey {
        build,
        code: &config.code,
        llvm_options,
        file_hashes: files.iter().map(hash_file).collect::<Option<_>>()?,
        verify: config.verify,
        keep_value_names: config.keep_value_names,
        remarks_with_hotness: config.remarks.with_hotness,
        remarks_hotness_threshold: config.remarks.hotness_threshold,
        remote_compiler,
    })))
}

fn describe_remote_compiler(distributor: &Distributor) -> Option<RemoteCompilerKey<'_>> {
    fn to_bytes(words: &[OsString]) -> Vec<&[u8]> {
        words.iter().map(|word| word.as_bytes()).collect()
    }
    let program = distributor.compiler.as_deref().map(Path::as_os_str);
    let differs = !distributor.runs_ingot() || !distributor.compiler_arguments.is_empty();
    differs.then(|| RemoteCompilerKey {
        declared_id: distributor.compiler_id.as_deref().map(OsStr::as_bytes),
        program: program.map(OsStr::as_bytes),
        leading_arguments: to_bytes(&distributor.leading_arguments),
        arguments: to_bytes(&distributor.compiler_arguments),
    })
}

/// The files that a backend may read because a setting names them.
pub fn files_read(code: &CodeOptions, llvm_options: &[OsString]) -> Vec<PathBuf> {
    let mut files = code.files();
    files.extend(
        llvm_options
            .iter()
            .flat_map(|option| find_named_files(option)),
    );
    files
}

/// We cannot know which options read a file, so any value that names one counts: the whole option,
/// what follows any `=` or `@`, and each item of a comma-separated list there.
fn find_named_files(option: &OsStr) -> Vec<PathBuf> {
    let option = option.as_bytes();
    let starts = memchr::memchr2_iter(b'=', b'@', option).map(|index| index + 1);
    let values = [0].into_iter().chain(starts).map(|start| &option[start..]);
    let mut paths: Vec<_> = values
        .flat_map(|value| [value].into_iter().chain(value.split_str(",")))
        .map(|path| PathBuf::from(OsStr::from_bytes(path)))
        .collect();
    paths.dedup();
    paths.retain(|path| path.is_file());
    paths
}
