//! Assembler macros. Unlike other parser state, they stay defined for the rest of an object.

use std::ops::Range;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::{Statement, statements};

/// The names of a set of macros.
#[derive(Clone, Default)]
pub struct Macros {
    names: FxHashSet<Vec<u8>>,
    /// The literal starts of names that end in an argument, as in `.macro load_\size`.
    prefixes: FxHashSet<Vec<u8>>,
}

impl Macros {
    /// The macros that `text` defines.
    pub fn find_in(text: &[u8]) -> Self {
        let mut macros = Self::default();
        for statement in statements(text).filter(|statement| statement.operation == b".macro") {
            if let Some(name) = statement
                .symbols
                .get(statement.defines.len() + statement.numbers.len())
            {
                let set = if is_computed(text, name) {
                    &mut macros.prefixes
                } else {
                    &mut macros.names
                };
                set.insert(text[name.clone()].to_vec());
            }
        }
        macros
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty() && self.prefixes.is_empty()
    }

    pub fn extend(&mut self, other: &Self) {
        self.names.extend(other.names.iter().cloned());
        self.prefixes.extend(other.prefixes.iter().cloned());
    }

    pub fn intersects(&self, other: &Self) -> bool {
        !self.names.is_disjoint(&other.names) || !self.prefixes.is_disjoint(&other.prefixes)
    }

    /// Whether the word at `range` is, or may expand to, one of these names.
    fn matches(&self, text: &[u8], range: &Range<usize>) -> bool {
        let word = &text[range.clone()];
        self.names.contains(word)
            || self.prefixes.iter().any(|prefix| word.starts_with(prefix))
            || (is_computed(text, range) && self.names.iter().any(|name| name.starts_with(word)))
    }

    /// Whether `text` may invoke one of these macros.
    pub fn are_used_in(&self, text: &[u8]) -> bool {
        statements(text).any(|statement| statement.words().any(|word| self.matches(text, word)))
    }

    /// `text` with `prefix` before each name of these macros. A word that `is_symbol` accepts is
    /// left alone where it is an argument.
    pub fn add_prefix(
        &self,
        text: &[u8],
        prefix: &[u8],
        is_symbol: impl Fn(&[u8]) -> bool,
    ) -> Vec<u8> {
        let (mut output, mut copied_length) = (Vec::new(), 0);
        for statement in statements(text) {
            let operands =
                &statement.symbols[statement.defines.len().min(statement.symbols.len())..];
            let operation = statement
                .operation_range
                .as_ref()
                .filter(|range| self.matches(text, range));
            // A macro's name can be an argument of another macro, which then invokes it.
            let passes_names = operation.is_some() || statement.operation == b".irp";
            let operands = match statement.operation.as_slice() {
                b".macro" | b".purgem" => &operands[..operands.len().min(1)],
                _ if passes_names => operands,
                _ => &[],
            };
            let is_renamed = |range: &&Range<usize>| {
                self.matches(text, range) && !(passes_names && is_symbol(&text[(*range).clone()]))
            };
            let mut starts: Vec<_> = operands
                .iter()
                .filter(is_renamed)
                .chain(operation)
                .map(|range| range.start)
                .collect();
            starts.sort_unstable();
            for start in starts
                .into_iter()
                .filter(|&start| !text[..start].ends_with(b"\\"))
            {
                output.extend([&text[copied_length..start], prefix].concat());
                copied_length = start;
            }
        }
        output.extend(&text[copied_length..]);
        output
    }
}

impl Statement<'_> {
    fn words(&self) -> impl Iterator<Item = &Range<usize>> {
        self.operation_range.iter().chain(&self.symbols)
    }
}

/// Whether an argument is substituted right after the word at `range`.
fn is_computed(text: &[u8], range: &Range<usize>) -> bool {
    text[range.end..].starts_with(b"\\")
}

/// Whether `text` builds an instruction or a macro's name from an argument.
pub fn has_computed_operations(text: &[u8]) -> bool {
    statements(text).any(|statement| {
        let operation = statement.operation_range.as_ref();
        statement.operation == b".altmacro"
            || (statement.operation == b".macro" && statement.text.contains_str("\\"))
            || operation.is_some_and(|range| {
                is_computed(text, range) || text[..range.start].ends_with(b"\\")
            })
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn add_prefix(text: &str) -> String {
        let renamed = Macros::find_in(text.as_bytes())
            .add_prefix(text.as_bytes(), b"P.", |name| name == b"both");
        renamed.to_str_lossy().into_owned()
    }

    #[test]
    fn renames_definitions_and_invocations() {
        for expected in [
            ".macro P.nop nop\n.long \\nop\n.endm\nx: P.nop 1; call nop\n.purgem P.nop",
            ".macro P.apply f\n\\f\n.endm\n.macro P.one\n.endm\n.macro P.both\n.endm\nP.apply P.one, both",
            ".irp n, 1\n.macro P.load_\\n\n.endm\n.endr\nP.load_1; load",
            ".macro P.load_1\n.endm\n.irp n, 1\nP.load_\\n\n.endr",
        ] {
            assert_eq!(add_prefix(&expected.replace("P.", "")), expected);
        }
    }

    proptest! {
        #![proptest_config(crate::tests::seeded())]

        #[test]
        fn renaming_adds_nothing_but_prefixes(text in "([ab1:;=\"#\\\\ \n]|\\.macro |\\.irp |\\.set |lock ){0,30}") {
            prop_assert_eq!(add_prefix(&text).replace("P.", ""), text);
        }
    }
}
