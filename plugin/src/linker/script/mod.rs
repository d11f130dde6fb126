//! Just enough reading of a linker script to tell which symbols and files it names.

mod descriptions;
mod tokens;

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use ingot_lto::os;

pub use descriptions::{Description, FilePattern};
use tokens::tokenize;

use super::search_path::SearchPath;

#[derive(Default)]
pub struct Script {
    /// The script, with each `INCLUDE` replaced by the file's contents.
    pub text: Vec<u8>,
    /// The names on the left of an assignment. One inside `PROVIDE` yields to any other definition.
    pub assigned: Vec<Vec<u8>>,
    /// Everything that could be a symbol.
    pub words: Vec<Vec<u8>>,
    /// What `INPUT`, `GROUP` and `STARTUP` name.
    pub files: Vec<OsString>,
    pub has_group: bool,
    pub descriptions: Vec<Description>,
}

impl Script {
    /// Adds each `SEARCH_DIR` to `search_path`. A file that cannot be read is the linker's to report.
    pub fn read(path: &Path, search_path: &mut SearchPath) -> Self {
        let mut text = Vec::new();
        expand(path, search_path, &mut Vec::new(), &mut text);
        Self::parse(text)
    }

    pub fn parse(text: Vec<u8>) -> Self {
        let mut script = Self::default();
        let mut previous = [None; 3];
        let mut open_lists = 0;
        for token in tokenize(&text) {
            let [third_last, second_last, last] = previous
                .map(|token: Option<tokens::Token>| token.map_or(&[][..], |token| token.text));
            match token.text {
                b"(" if open_lists > 0 || matches!(last, b"INPUT" | b"GROUP" | b"STARTUP") => {
                    script.has_group |= last == b"GROUP";
                    open_lists += 1;
                }
                b")" if open_lists > 0 => open_lists -= 1,
                b"," | b"AS_NEEDED" => {}
                b"=" if !(second_last == b"(" && third_last.starts_with(b"PROVIDE")) => {
                    script
                        .assigned
                        .extend(previous[2].and_then(|name| name.symbols().last()));
                }
                _ if open_lists > 0 => script
                    .files
                    .push(OsStr::from_bytes(token.unquoted()).into()),
                _ => script.words.extend(token.symbols()),
            }
            previous = [previous[1], previous[2], Some(token)];
        }
        Self {
            descriptions: descriptions::find_descriptions(&text),
            text,
            ..script
        }
    }
}

/// Appends the file at `path` to `output`. `ancestors` are the files that are including it.
fn expand(
    path: &Path,
    search_path: &mut SearchPath,
    ancestors: &mut Vec<PathBuf>,
    output: &mut Vec<u8>,
) {
    let Ok(text) = os::read_file(path) else {
        return;
    };
    ancestors.push(path.to_owned());
    let (mut tokens, mut copied_length) = (tokenize(&text), 0);
    while let Some(token) = tokens.next() {
        if token.text == b"SEARCH_DIR"
            && let Some(directory) = tokens.nth(1)
        {
            search_path.add_directory(OsStr::from_bytes(directory.unquoted()));
        } else if token.text == b"INCLUDE"
            && let Some(name) = tokens.next()
            && let Some(included) = search_path.find_file(OsStr::from_bytes(name.unquoted()))
            && !ancestors.contains(&included)
        {
            output.extend(&text[copied_length..token.start]);
            expand(&included, search_path, ancestors, output);
            output.push(b'\n');
            copied_length = name.range().end;
        }
    }
    output.extend(&text[copied_length..]);
    ancestors.pop();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn assigns_all_but_what_it_provides_or_compares() {
        let script = Script::parse(
            b"/* c = d; */ SECTIONS { a=b+1; PROVIDE(e = f); \"g h\" = 2; ASSERT(i == j, \"\") }"
                .into(),
        );
        assert_eq!(script.assigned, [b"a".as_slice(), b"g h"]);
        for (word, is_found) in [("b", true), ("f", true), ("j", true), ("d", false)] {
            assert_eq!(script.words.contains(&word.into()), is_found, "{word}");
        }
    }

    #[test]
    fn lists_its_input_files() {
        let script =
            Script::parse(b"GROUP ( /a/b-c.a, \"d e.o\" AS_NEEDED(-lm) ) ENTRY(start)".into());
        assert_eq!(script.files, ["/a/b-c.a", "d e.o", "-lm"]);
    }
}
