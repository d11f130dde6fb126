//! The option table as text for people.

use super::table::SECTIONS;

const INTRODUCTION: &str = "\
Pass each option to the linker as `-plugin-opt=OPTION`, which through clang is `-Wl,-plugin-opt=OPTION`.
The last value of an option counts. Any other option that starts with a dash goes to LLVM's own
parser, such as `-inline-threshold=500`, and `@FILE` reads more options from a file.

`INGOT_OPTIONS` in the environment holds more options, separated by spaces and quoted as in a
response file. They come after those of the command line, so they win. `INGOT_CACHE_DIR` is the
default for `cache-dir=`.
";

/// The text of `ingot help options`.
pub fn plain_text() -> String {
    let mut text = INTRODUCTION.to_owned();
    for section in SECTIONS {
        text += &format!("\n{}:\n", section.title);
        text.extend(
            section
                .specs
                .iter()
                .map(|spec| format!("  {}\n      {}\n", spec.usage(), spec.help)),
        );
    }
    text
}

/// The reference page, `docs/options.md`.
pub fn markdown() -> String {
    let mut text = format!(
        "# Options\n\n<!-- Made from src/config/table.rs by `make docs`. -->\n\n{INTRODUCTION}"
    );
    for section in SECTIONS {
        text += &format!("\n## {}\n\n| Option | Effect |\n|---|---|\n", section.title);
        text.extend(
            section
                .specs
                .iter()
                .map(|spec| format!("| `{}` | {} |\n", spec.usage(), spec.help)),
        );
    }
    text
}
