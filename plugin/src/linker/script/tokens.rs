//! The tokens of a linker script.

use std::ops::Range;

use bstr::ByteSlice;

/// A quoted name, a punctuation mark, a comparison, or a run of other text between them.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a [u8],
    /// The byte offset in the script.
    pub start: usize,
}

impl<'a> Token<'a> {
    pub fn range(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub fn unquoted(self) -> &'a [u8] {
        let inner = self
            .text
            .strip_prefix(b"\"")
            .and_then(|rest| rest.strip_suffix(b"\""));
        inner.unwrap_or(self.text)
    }

    /// The names in a token such as `a+b`.
    pub fn symbols(self) -> impl Iterator<Item = Vec<u8>> {
        let is_quoted = self.text.starts_with(b"\"");
        let is_operator =
            move |byte: &u8| !is_quoted && byte.is_ascii_punctuation() && !b"_.$".contains(byte);
        self.unquoted()
            .split(is_operator)
            .filter(|name| !name.is_empty())
            .map(<[u8]>::to_vec)
    }
}

/// An unterminated comment or string ends the sequence; the linker reports it.
pub fn tokenize(script: &[u8]) -> impl Iterator<Item = Token<'_>> {
    let mut rest = script;
    std::iter::from_fn(move || {
        loop {
            rest = match rest.trim_ascii_start() {
                [b'/', b'*', comment @ ..] => comment.split_once_str("*/")?.1,
                [b'#', comment @ ..] => comment.split_once_str("\n")?.1,
                _ => break,
            };
        }
        rest = rest.trim_ascii_start();
        let length = match rest {
            [] => return None,
            [b'"', string @ ..] => string.find_byte(b'"')? + 2,
            [b'=' | b'!' | b'<' | b'>', b'=', ..] => 2,
            _ => measure_word(rest).max(1),
        };
        let start = script.len() - rest.len();
        let text;
        (text, rest) = rest.split_at(length);
        Some(Token { text, start })
    })
}

/// A `!` is an operator, except where it negates a character class, as in `[!a]`.
fn measure_word(text: &[u8]) -> usize {
    let is_delimiter = |&index: &usize| match text[index] {
        b'!' => !text[..index].ends_with(b"["),
        byte => b" \t\r\n(){};,=<>\"".contains(&byte),
    };
    (0..text.len()).find(is_delimiter).unwrap_or(text.len())
}
