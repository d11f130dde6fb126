//! Sets how the shared library is linked.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use ingot_engines::LLVM_VERSIONS;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // Linkers unload their plugin while its symbol tables, handlers and threads are still in use.
    println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");

    // A client of LLVM's libLTO asks for its version, and the loader warns if a library has none.
    // It need not have any symbols.
    let out_dir = PathBuf::from(variable("OUT_DIR"));
    let script = out_dir.join("version.map");
    let nodes = LLVM_VERSIONS.map(|version| format!("LLVM_{}.1 {{ }};\n", version.major));
    fs::write(&script, nodes.concat()).expect("OUT_DIR is writable");
    let script = format!("--version-script={}", script.display());
    // `-Wl,` would split the path at a comma.
    let arguments = ["-Xlinker", &script];
    if linker_accepts(&arguments, &out_dir) {
        for argument in arguments {
            println!("cargo::rustc-link-arg-cdylib={argument}");
        }
    }
}

fn variable(name: &str) -> OsString {
    env::var_os(name).expect("Cargo sets this variable")
}

/// rustc has a version script of its own, beside which lld and gold take a second but GNU ld does not.
fn linker_accepts(arguments: &[&str], out_dir: &Path) -> bool {
    let mut rustc = Command::new(variable("RUSTC"));
    rustc
        .args(["-", "--crate-type=cdylib", "--target"])
        .arg(variable("TARGET"))
        .arg("-o")
        .arg(out_dir.join("probe.so"));
    if let Some(linker) = env::var_os("RUSTC_LINKER") {
        rustc.arg(OsString::from_iter(["-Clinker=".into(), linker]));
    }
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    rustc.args(flags.split_terminator('\x1f'));
    rustc.args(arguments.iter().map(|word| format!("-Clink-arg={word}")));
    rustc.output().is_ok_and(|output| output.status.success())
}
