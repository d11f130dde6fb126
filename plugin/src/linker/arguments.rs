//! The syntax of a linker's arguments.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

/// Options that name a symbol which the link needs.
pub const NAMING_OPTIONS: [&str; 8] = [
    "e",
    "entry",
    "u",
    "undefined",
    "require-defined",
    "init",
    "fini",
    "export-dynamic-symbol",
];

/// Options whose value may be the next argument, which must then not be taken for an input.
#[rustfmt::skip]
const VALUE_OPTIONS: [&str; 41] = [
    "C", "L", "Map", "R", "T", "b", "dT", "default-script", "defsym", "dependency-file", "directory",
    "dynamic-linker", "dynamic-list", "error-handling-script", "exclude-libs",
    "export-dynamic-symbol-list", "format", "h", "just-symbols", "l", "library", "library-path", "m",
    "o", "out-implib", "output", "plugin", "plugin-opt", "print-symbol-counts", "remap-inputs-file",
    "retain-symbols-file", "rpath", "rpath-link", "script", "section-ordering-file", "soname",
    "sysroot", "version-script", "wrap", "y", "z",
];

/// An option with its value, or a file name.
pub struct Argument<'a> {
    /// The option's name without dashes. `None` for a file.
    pub option: Option<&'a str>,
    /// The option's value, or the file's name.
    pub value: &'a OsStr,
    /// The index of its first word.
    pub position: usize,
    /// The index of the word that ends in `value`, and the byte offset of `value` in it.
    pub value_location: (usize, usize),
}

pub fn parse(words: &[OsString]) -> impl Iterator<Item = Argument<'_>> {
    let mut words = words.iter().enumerate();
    std::iter::from_fn(move || {
        let (position, word) = words.next()?;
        let (option, joined) = match split_option(word) {
            Some((name, value)) => (Some(expand_abbreviation(name)), value),
            None => (None, Some(word.as_os_str())),
        };
        let takes_value = option
            .is_some_and(|name| VALUE_OPTIONS.contains(&name) || NAMING_OPTIONS.contains(&name));
        let (value, value_location) = if joined.is_none()
            && takes_value
            && let Some((index, next)) = words.next()
        {
            (next.as_os_str(), (index, 0))
        } else {
            let value = joined.unwrap_or_default();
            (value, (position, word.len() - value.len()))
        };
        Some(Argument {
            option,
            value,
            position,
            value_location,
        })
    })
}

/// Removes mold's `-C DIR`. The process has already changed directory, and a restart must not again.
pub fn remove_directory_options(mut words: Vec<OsString>) -> Vec<OsString> {
    let ranges: Vec<_> = parse(&words)
        .filter(|argument| matches!(argument.option, Some("C" | "directory")))
        .map(|argument| argument.position..=argument.value_location.0)
        .collect();
    ranges
        .into_iter()
        .rev()
        .for_each(|range| drop(words.drain(range)));
    words
}

/// The name of an option, and its value if that is in the same word. `None` for a file.
fn split_option(word: &OsStr) -> Option<(&str, Option<&OsStr>)> {
    let (name, value) = match word.as_bytes().strip_prefix(b"-")? {
        text @ ([b'l' | b'L' | b'T' | b'C', _, ..] | b"bbinary" | [b'b', b'e', b'l', b'f', ..]) => {
            (
                OsStr::from_bytes(&text[..1]),
                Some(OsStr::from_bytes(&text[1..])),
            )
        }
        _ => ingot_args::split_flag(word)?,
    };
    Some((name.to_str().unwrap_or_default(), value))
}

/// GNU ld takes any prefix of a long option that no other option has.
fn expand_abbreviation(name: &str) -> &str {
    const SHORTEST: [(&str, &str); 11] = [
        ("wr", "wrap"),
        ("defs", "defsym"),
        ("sc", "script"),
        ("default-sc", "default-script"),
        ("reloc", "relocatable"),
        ("ent", "entry"),
        ("req", "require-defined"),
        ("ini", "init"),
        ("fin", "fini"),
        ("form", "format"),
        ("exclude-l", "exclude-libs"),
    ];
    let mut options = SHORTEST.iter();
    let found =
        options.find(|(shortest, whole)| name.starts_with(shortest) && whole.starts_with(name));
    found.map_or(name, |(_, whole)| whole)
}
