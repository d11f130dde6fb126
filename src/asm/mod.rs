//! Just enough reading of assembly text to tell which names it mentions and defines.
//!
//! LLVM sees asm as an opaque string, so merging or splitting modules can part a name in it from
//! the thing that it means. Every answer here errs on the side of a name being involved.

mod macros;
mod state;

use std::ops::Range;

use bstr::ByteSlice;

pub use macros::{Macros, has_computed_operations};
pub use state::{expand_includes, restore_initial_state};

/// One statement, with its labels.
pub struct Statement<'a> {
    /// Its text, with comments blanked.
    pub text: Vec<u8>,
    /// The instruction or directive, in lower case.
    pub operation: Vec<u8>,
    /// The names that it defines, as labels or otherwise.
    pub defines: Vec<&'a [u8]>,
    /// Its labels that are numbers, which `1b` and `1f` refer to.
    pub numbers: Vec<&'a [u8]>,
    /// Where it is in the whole text.
    pub range: Range<usize>,
    /// Where its instruction or directive is in the whole text.
    pub operation_range: Option<Range<usize>>,
    /// Where in `text` the operation ends.
    rest: usize,
    /// Where the names that may be symbols are, in the whole text.
    symbols: Vec<Range<usize>>,
    operands: Vec<&'a [u8]>,
}

const DEFINING: [&[u8]; 9] = [
    b".set",
    b".equ",
    b".equiv",
    b".eqv",
    b".comm",
    b".lcomm",
    b".weakref",
    b".thumb_set",
    b".lto_set_conditional",
];
const EXPORTING: [&[u8]; 3] = [b".globl", b".global", b".weak"];
const TAKING_TEXT: [&[u8]; 9] = [
    b".ascii",
    b".asciz",
    b".string",
    b".incbin",
    b".include",
    b".file",
    b".ident",
    b".section",
    b".pushsection",
];
const PREFIXES: [&[u8]; 8] = [
    b"lock", b"rep", b"repe", b"repne", b"repnz", b"repz", b"notrack", b"bnd",
];
const COMPLAINING: [&[u8]; 4] = [b".error", b".err", b".warning", b".abort"];
const GENERATING: [&[u8]; 5] = [b".include", b".macro", b".irp", b".irpc", b".altmacro"];

impl<'a> Statement<'a> {
    /// `line` is the normal form of what starts at `offset` in `whole`.
    fn parse(whole: &'a [u8], offset: usize, line: &[u8]) -> Self {
        let mut statement = Self {
            text: line.to_vec(),
            operation: Vec::new(),
            defines: Vec::new(),
            numbers: Vec::new(),
            range: offset..offset + line.len(),
            operation_range: None,
            rest: 0,
            symbols: Vec::new(),
            operands: Vec::new(),
        };
        for word in words(line) {
            let place = offset + word.start..offset + word.end;
            let name = &whole[place.clone()];
            let next = line[word.end..]
                .iter()
                .find(|byte| !b" \t\"".contains(byte));
            if !statement.operation.is_empty() && !PREFIXES.contains(&&*statement.operation) {
                let is_keyword = word.start > 0 && b"%@\\".contains(&line[word.start - 1]);
                if is_keyword || TAKING_TEXT.contains(&&*statement.operation) {
                    continue;
                }
                statement.operands.push(name);
            } else if matches!(next, Some(b':' | b'=')) {
                if name[0].is_ascii_digit() {
                    statement.numbers.push(name);
                } else {
                    statement.defines.push(name);
                }
                if next == Some(&b'=') {
                    statement.operation = b"=".to_vec();
                }
            } else {
                (statement.operation, statement.rest) = (name.to_ascii_lowercase(), word.end);
                statement.operation_range = Some(place);
                continue;
            }
            statement.symbols.push(place);
        }
        if DEFINING.contains(&&*statement.operation) {
            statement.defines.extend(statement.operands.first());
        }
        statement
    }

    pub fn operands(&self) -> &[&'a [u8]] {
        &self.operands
    }

    /// The names that it makes visible to the linker.
    pub fn exports(&self) -> &[&'a [u8]] {
        if EXPORTING.contains(&&*self.operation) {
            &self.operands
        } else {
            &[]
        }
    }

    /// Whether it gives a name a value, as opposed to a place.
    pub fn assigns(&self) -> bool {
        let operation = self.operation.as_slice();
        operation == b"=" || (DEFINING.contains(&operation) && !operation.ends_with(b"comm"))
    }

    /// The section that it switches to, and whether it gives that section's flags.
    pub fn section(&self) -> Option<(Vec<u8>, bool)> {
        matches!(&*self.operation, b".section" | b".pushsection").then(|| {
            let mut fields = self.text[self.rest..].splitn_str(2, ",");
            let name = fields.next().unwrap_or_default().trim_ascii();
            (name.replace("\"", ""), fields.next().is_some())
        })
    }

    /// Whether assembling it is an error or a warning.
    pub fn complains(&self) -> bool {
        COMPLAINING.contains(&&*self.operation)
    }

    /// Whether it can produce statements that the text does not show.
    pub fn generates_text(&self) -> bool {
        GENERATING.contains(&&*self.operation)
    }
}

/// Where the words are. A `$` is part of one only in its middle: in front it marks an immediate,
/// and behind it starts one of LLVM's escapes.
fn words(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let is_letter =
        |byte: &u8| byte.is_ascii_alphanumeric() || b"_.".contains(byte) || !byte.is_ascii();
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + text[at..].iter().position(is_letter)?;
        let run = text[start..]
            .iter()
            .take_while(|byte| is_letter(byte) || **byte == b'$');
        at = start + run.count();
        Some(start..start + 1 + text[start..at].iter().rposition(is_letter)?)
    })
}

/// A function's asm as the assembler will spell its names. LLVM writes `$$` there for `$`.
pub fn unescape(text: &[u8]) -> Vec<u8> {
    text.replace("$$", "$")
}

/// Every word and quoted string, any of which may name a symbol.
pub fn mentions(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    words(text)
        .map(|word| &text[word])
        .chain(text.split_str("\"").skip(1).step_by(2))
}

/// A text of the same length, with blanks for comments and one statement on each line.
fn normalize(text: &[u8]) -> Vec<u8> {
    let mut plain = text.to_vec();
    let (mut at, mut is_line_empty) = (0, true);
    while let Some(rest) = text.get(at..).filter(|rest| !rest.is_empty()) {
        let line = || rest.find_byte(b'\n').unwrap_or(rest.len());
        let comment = match rest {
            [b'/', b'*', inside @ ..] => inside.find("*/").map_or(rest.len(), |end| end + 4),
            // On Arm, a `#` right before an operand marks an immediate.
            [b'/', b'/', ..] | [b'#', b' ', ..] => line(),
            [b'#', ..] if is_line_empty => line(),
            _ => 0,
        };
        plain[at..at + comment].fill(b' ');
        if rest[0] == b';' {
            plain[at] = b'\n';
        }
        is_line_empty = plain[at] == b'\n' || (is_line_empty && plain[at].is_ascii_whitespace());
        at += if rest[0] == b'"' {
            string_length(rest)
        } else {
            comment.max(1)
        };
    }
    plain
}

/// The length of the quoted string that the text starts with. The end of a line ends it too.
fn string_length(text: &[u8]) -> usize {
    let mut is_escaped = false;
    for (at, &byte) in text.iter().enumerate().skip(1) {
        match byte {
            b'\n' => return at,
            b'"' if !is_escaped => return at + 1,
            _ => is_escaped = byte == b'\\' && !is_escaped,
        }
    }
    text.len()
}

pub fn statements(text: &[u8]) -> impl Iterator<Item = Statement<'_>> {
    let (plain, mut start) = (normalize(text), 0);
    std::iter::from_fn(move || {
        let line = plain.get(start..)?.split_str("\n").next()?;
        let statement = Statement::parse(text, start, line);
        start += line.len() + 1;
        Some(statement)
    })
}

/// The text with `suffix` after each symbol that `is_renamed` accepts.
pub fn add_suffix(text: &[u8], is_renamed: impl Fn(&[u8]) -> bool, suffix: &[u8]) -> Vec<u8> {
    let mut renamed = Vec::with_capacity(text.len());
    let mut copied = 0;
    for symbol in statements(text).flat_map(|statement| statement.symbols) {
        if is_renamed(&text[symbol.clone()]) {
            renamed.extend_from_slice(&text[copied..symbol.end]);
            renamed.extend_from_slice(suffix);
            copied = symbol.end;
        }
    }
    renamed.extend_from_slice(&text[copied..]);
    renamed
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn renamed(text: &str) -> String {
        add_suffix(text.as_bytes(), |name| name == b"add", b".1")
            .to_str_lossy()
            .into_owned()
    }

    #[test]
    fn renames_symbols_but_not_instructions_or_strings() {
        assert_eq!(
            renamed("add: add $add, %add; jmp add@PLT"),
            "add.1: add $add.1, %add; jmp add.1@PLT"
        );
        assert_eq!(
            renamed(".ascii \"x; .quad add\"\n.quad add, adder"),
            ".ascii \"x; .quad add\"\n.quad add.1, adder"
        );
        assert_eq!(renamed("add = 4"), "add.1 = 4");
        assert_eq!(
            renamed("lock add $0, add$|add$b"),
            "lock add $0, add.1$|add$b"
        );
        assert_eq!(
            renamed("/* add\n */ add #add // add"),
            "/* add\n */ add #add.1 // add"
        );
    }

    #[test]
    fn finds_definitions() {
        let text =
            b"a: b: mov %fs:0, %rax\n1: .set c, d; e = f\n.LCOMM g, 4 # x; y:\n#z:\n/* y: */ h:";
        let defined: Vec<_> = statements(text)
            .flat_map(|statement| statement.defines)
            .collect();
        assert_eq!(defined, [b"a", b"b", b"c", b"e", b"g", b"h"]);
    }

    #[test]
    fn finds_sections() {
        let text = b"a: .PushSection \"x-y\" , \"a\"; .section z # b, c\n.text";
        let sections: Vec<_> = statements(text)
            .filter_map(|statement| statement.section())
            .collect();
        assert_eq!(sections, [(b"x-y".to_vec(), true), (b"z".to_vec(), false)]);
    }

    proptest! {
        #![proptest_config(crate::tests::seeded())]

        #[test]
        fn renaming_adds_nothing_but_suffixes(text in "([ab.:;$%\"=#/*\\\\ \n]|\\.set|\\.ascii){0,40}") {
            let renamed = add_suffix(text.as_bytes(), |name| name == b"a", b"z");
            prop_assert_eq!(renamed.replace("az", "a"), text.as_bytes());
            prop_assert!(statements(&renamed).all(|statement| !statement.defines.contains(&&b"a"[..])));
        }
    }
}
