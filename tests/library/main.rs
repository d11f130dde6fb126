//! The Rust API, used as another tool would use it.

mod hooks;
mod passes;
mod program;
mod settings;

#[test]
fn the_option_reference_is_current() {
    let page = include_str!("../../docs/options.md");
    assert!(
        page == ingot_lto::config::reference::markdown(),
        "run `make docs`"
    );
}
