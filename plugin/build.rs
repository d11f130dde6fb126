//! Sets how the engine's shared library is linked.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // The cache tells builds apart by this.
    println!("cargo::rustc-link-arg-cdylib=-Wl,--build-id=sha1");
}
