//! Builds the plugin and its engines for `ingot setup` to carry, because `cargo install` installs
//! no cdylib.
//!
//! The checkout's `.cargo/config.toml` turns this off, and the bundle is then empty.

use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, Result};

const SOURCES: [&str; 8] = [
    "args",
    "bitcode",
    "build.rs",
    "builder",
    "c-headers",
    "engines",
    "plugin",
    "src",
];

fn main() -> Result<()> {
    println!("cargo::rerun-if-env-changed=INGOT_BUNDLE_PLUGIN");
    let output_directory = PathBuf::from(env::var_os("OUT_DIR").context("Cargo sets OUT_DIR")?);
    let mut bundle = "None".to_owned();
    if env::var_os("INGOT_BUNDLE_PLUGIN").is_none_or(|value| value != "0") {
        for source in SOURCES {
            println!("cargo::rerun-if-changed=../{source}");
        }
        let built = ingot_builder::build_plugin(&output_directory.join("plugin"))?;
        let mut engines = String::new();
        for engine in ingot_engines::find_installed(&built) {
            let (major, file) = (engine.version.major, engine.get_engine_path());
            let library = fs::canonicalize(engine.get_library_path())?;
            engines += &format!("({major}, include_bytes!({file:?}), {library:?}),");
        }
        let loader = built.join("libingot.so");
        bundle = format!("Some((include_bytes!({loader:?}), &[{engines}]))");
    }
    Ok(fs::write(output_directory.join("bundle.rs"), bundle)?)
}
