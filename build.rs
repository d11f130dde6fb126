//! Builds the C++ bridge, generates its Rust declarations and links LLVM.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail};
use bindgen::callbacks::{DeriveTrait, ImplementsTrait, ParseCallbacks};
use ingot_engines::{LLVM_VERSIONS, LlvmVersion};

const BRIDGE: &str = "src/llvm/bridge";
const HEADERS: &str = "c-headers";
/// Where to keep LLVM's headers if they have to be downloaded. By default, `OUT_DIR`.
const DOWNLOADS_VARIABLE: &str = "INGOT_DOWNLOADS";

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed={BRIDGE}");
    println!("cargo::rerun-if-changed={HEADERS}");
    println!("cargo::rerun-if-env-changed=LLVM_CONFIG");

    let version = get_selected_version()?;
    println!("cargo::rustc-env=INGOT_LLVM_MAJOR={}", version.major);
    let output_directory = PathBuf::from(env::var_os("OUT_DIR").context("Cargo sets OUT_DIR")?);
    let downloads = env::var_os(DOWNLOADS_VARIABLE).map_or(output_directory.clone(), Into::into);
    let headers = ingot_builder::find_headers(version, &downloads)?;
    let include_flag = format!("-isystem{}", headers.display());
    compile_bridge(&include_flag, &output_directory)?;
    generate_declarations(&include_flag, &output_directory)?;

    // Before libLLVM, since Rust's build of it exports a C++ library that other builds lack.
    if env::var_os("CARGO_FEATURE_STATIC_LLVM").is_none() {
        println!("cargo::rustc-link-lib=dylib=stdc++");
    }
    if env::var_os("CARGO_FEATURE_UNLINKED_LLVM").is_none() {
        let library = ingot_builder::find_library(version)?;
        let (directory, name) = (library.with_file_name(""), library.file_name());
        println!("cargo::rustc-link-search=native={}", directory.display());
        let name = name.unwrap_or_default().display();
        println!("cargo::rustc-link-lib=dylib:+verbatim={name}");
    }
    Ok(())
}

fn get_selected_version() -> Result<&'static LlvmVersion> {
    let mut selected = LLVM_VERSIONS
        .iter()
        .filter(|version| env::var_os(format!("CARGO_FEATURE_LLVM{}", version.major)).is_some());
    match (selected.next(), selected.next()) {
        (Some(version), None) => Ok(version),
        _ => bail!("enable exactly one llvmNN feature of ingot-lto; llvm22 is a default feature"),
    }
}

fn list_files(directory: &str, prefix: &str, suffix: &str) -> Vec<String> {
    let entries = fs::read_dir(directory).expect("the bridge's sources are in the package");
    let mut paths: Vec<_> = entries
        .filter_map(|entry| entry.ok()?.file_name().into_string().ok())
        .filter(|name| name.starts_with(prefix) && name.ends_with(suffix))
        .map(|name| format!("{directory}/{name}"))
        .collect();
    paths.sort();
    paths
}

/// As one translation unit, which takes a sixth of the time: nearly all of it goes on LLVM's headers.
fn compile_bridge(include_flag: &str, output_directory: &Path) -> Result<()> {
    let sources = list_files(BRIDGE, "", ".cpp").into_iter();
    let directives: String = sources
        .map(|path| format!("#include \"{path}\"\n"))
        .collect();
    let unit = output_directory.join("bridge.cpp");
    fs::write(&unit, directives)?;
    cc::Build::new()
        .cpp(true)
        .cpp_link_stdlib(None)
        .std("c++17")
        .file(unit)
        .include(".")
        // GCC takes the included sources for headers.
        .flag_if_supported("-Wno-subobject-linkage")
        .include(HEADERS)
        .flag(include_flag)
        .flag("-fno-exceptions")
        // Rust's libLLVM has no type information.
        .flag("-fno-rtti")
        .flag("-fvisibility-inlines-hidden")
        .define("NDEBUG", None)
        .debug(false)
        .warnings_into_errors(env::var_os("CI").is_some())
        .try_compile("ingot-bridge")?;
    Ok(())
}

fn generate_declarations(include_flag: &str, output_directory: &Path) -> Result<()> {
    bindgen::builder()
        .headers(list_files(HEADERS, "ingot-bridge", ".h"))
        .clang_arg(include_flag)
        .allowlist_item("ingot_.*|Ingot.*")
        .allowlist_recursively(false)
        .parse_callbacks(Box::new(PointersAreCopy))
        .rustified_enum("Ingot.*")
        .layout_tests(false)
        .generate()
        .with_context(|| format!("libclang cannot read {HEADERS}; install clang"))?
        .write_to_file(output_directory.join("bridge.rs"))?;
    Ok(())
}

/// Tells bindgen that the types it is not given, which are LLVM's handles, can be copied.
#[derive(Debug)]
struct PointersAreCopy;

impl ParseCallbacks for PointersAreCopy {
    fn blocklisted_type_implements_trait(
        &self,
        _: &str,
        _: DeriveTrait,
    ) -> Option<ImplementsTrait> {
        Some(ImplementsTrait::Yes)
    }
}
