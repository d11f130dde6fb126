//! Compiling the Rust program, as one archive of bitcode and the native standard library.

use super::{Mode, Program, hash_file};
use crate::command::run;
use anyhow::Result;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const FEATURES: [&str; 8] = [
    "std",
    "unicode-age",
    "unicode-bool",
    "unicode-case",
    "unicode-gencat",
    "unicode-perl",
    "unicode-script",
    "unicode-segment",
];

/// Brings the archive up to date, and returns its path. `root` is the library's crate.
pub(super) fn compile_archive(
    program: Program,
    mode: Mode,
    root: &Path,
    output_directory: &Path,
) -> Result<PathBuf> {
    let driver = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("programs/{program}_main.rs"));
    let [library, archive, stamp_path] =
        ["libregex_syntax.rlib", "libprogram.a", "stamp"].map(|name| output_directory.join(name));
    let version = run(Command::new("rustc").arg("-V"))?.stdout;
    let stamp = format!(
        "{} {root:?} {}",
        version.escape_ascii(),
        hash_file(&driver)?
    );
    if fs::read_to_string(&stamp_path).is_ok_and(|recorded| recorded == stamp) {
        return Ok(archive);
    }
    eprintln!("compiling {program} into {}", output_directory.display());
    fs::create_dir_all(output_directory)?;
    let create_command = |edition: &str, crate_type: &str, output: &Path| {
        let mut rustc = Command::new("rustc");
        rustc.args(["-Copt-level=2", "-Clinker-plugin-lto", "--cap-lints=allow"]);
        rustc.args(["--edition", edition, "--crate-type", crate_type, "-o"]);
        rustc.arg(output);
        rustc
    };
    run(create_command("2021", "rlib", &library)
        .args(FEATURES.map(|feature| format!("--cfg=feature=\"{feature}\"")))
        .arg("--crate-name=regex_syntax")
        .arg(root.join("src/lib.rs")))?;
    run(create_command("2024", "staticlib", &archive)
        .args((mode == Mode::Full).then_some("-Clto=fat"))
        .args(["--crate-name=program", "--extern=regex_syntax", "-L"])
        .args([output_directory, &driver]))?;
    fs::write(stamp_path, stamp)?;
    Ok(archive)
}
