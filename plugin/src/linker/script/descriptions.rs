//! The input section descriptions of a linker script, such as `KEEP(*driver.o(.text))`.

use std::iter::Peekable;
use std::ops::Range;

use super::tokens::{Token, tokenize};

/// A wildcard pattern for file names.
#[derive(Debug)]
pub struct FilePattern {
    pub text: Vec<u8>,
    /// Where the script spells it, quotes included.
    pub range: Range<usize>,
}

#[derive(Debug)]
pub struct Description {
    pub range: Range<usize>,
    pub file: FilePattern,
    /// The arguments of each `EXCLUDE_FILE`.
    pub excluded: Vec<FilePattern>,
}

impl Description {
    /// Whether it selects `section`, such as `.text`, but not `.text.NAME`. `script` is its script.
    pub fn selects_only_whole(&self, section: &str, script: &[u8]) -> bool {
        let suffixes = tokenize(&script[self.file.range.end..self.range.end]);
        let suffixes: Vec<_> = suffixes
            .filter_map(|token| token.unquoted().strip_prefix(section.as_bytes()))
            .collect();
        suffixes.iter().any(|suffix| suffix.is_empty())
            && !suffixes.iter().any(|suffix| suffix.ends_with(b"*"))
    }
}

/// Commands in an output section that name no file.
const COMMANDS: [&[u8]; 13] = [
    b"ASSERT",
    b"BYTE",
    b"CONSTRUCTORS",
    b"CREATE_OBJECT_SYMBOLS",
    b"FILL",
    b"HIDDEN",
    b"LINKER_VERSION",
    b"LONG",
    b"PROVIDE",
    b"PROVIDE_HIDDEN",
    b"QUAD",
    b"SHORT",
    b"SQUAD",
];

/// What a pair of braces encloses.
#[derive(Clone, Copy, PartialEq)]
enum Block {
    /// `SECTIONS` or `OVERLAY`.
    OutputSections,
    Other,
}

pub fn find_descriptions(script: &[u8]) -> Vec<Description> {
    let mut tokens = tokenize(script).peekable();
    let (mut descriptions, mut blocks) = (Vec::new(), Vec::new());
    let mut opens_list = false;
    while let Some(token) = tokens.next() {
        let is_in_list = blocks.last() == Some(&Block::OutputSections);
        match token.text {
            b"SECTIONS" => opens_list = blocks.is_empty(),
            b"OVERLAY" | b"OVERLAY:" => {
                // `(OVERLAY)` is a section type.
                opens_list = is_in_list && tokens.peek().is_some_and(|next| next.text != b")");
            }
            b"{" if std::mem::take(&mut opens_list) => blocks.push(Block::OutputSections),
            b"{" if is_in_list => read_output_section(&mut tokens, &mut descriptions),
            b"{" => blocks.push(Block::Other),
            b"}" => _ = blocks.pop(),
            _ => {}
        }
    }
    descriptions
}

/// Consumes the statements of an output section and its closing brace.
fn read_output_section<'a>(
    tokens: &mut Peekable<impl Iterator<Item = Token<'a>>>,
    descriptions: &mut Vec<Description>,
) {
    let body: Vec<_> = tokens.take_while(|token| token.text != b"}").collect();
    let mut rest = body.as_slice();
    while let [first, following @ ..] = rest {
        let is_assignment = |token: &Token| matches!(token.text, b"=" | b"<=" | b">=");
        let is_operator =
            |token: &&Token| token.text.len() == 1 && b"+-*/&|^<>".contains(&token.text[0]);
        let length = if following
            .iter()
            .find(|token| !is_operator(token))
            .is_some_and(is_assignment)
        {
            measure_assignment(rest)
        } else if matches!(first.text, b";" | b",") || COMMANDS.contains(&first.text) {
            measure_call(rest)
        } else if first.text == b"ASCIZ" {
            2
        } else {
            let length = measure_description(rest);
            descriptions.extend(parse_description(&rest[..length]));
            length
        };
        rest = rest.get(length..).unwrap_or_default();
    }
}

/// The token count up to and including the `;` or `,` that ends an assignment.
fn measure_assignment(tokens: &[Token]) -> usize {
    let mut index = 0;
    while index < tokens.len() && !matches!(tokens[index].text, b";" | b",") {
        index += measure_call(&tokens[index..]);
    }
    index + 1
}

/// The token count of the first token, with the parenthesised list that may follow it.
fn measure_call(tokens: &[Token]) -> usize {
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate().skip(1) {
        match token.text {
            b"(" => depth += 1,
            _ if depth == 0 => return index,
            b")" if depth == 1 => return index + 1,
            b")" => depth -= 1,
            _ => {}
        }
    }
    tokens.len()
}

fn is_sort(token: &Token) -> bool {
    token.text == b"REVERSE" || token.text == b"SORT" || token.text.starts_with(b"SORT_")
}

fn is_filter(token: &Token) -> bool {
    matches!(token.text, b"EXCLUDE_FILE" | b"INPUT_SECTION_FLAGS")
}

fn measure_description(tokens: &[Token]) -> usize {
    let mut length = 0;
    while tokens.get(length).is_some_and(is_filter) {
        length += measure_call(&tokens[length..]);
    }
    let is_sorted = tokens.get(length).is_some_and(is_sort);
    length += measure_call(&tokens[length..]);
    // The section list follows the closing parenthesis of `SORT(FILE)`.
    if is_sorted {
        length - 1 + measure_call(&tokens[length - 1..])
    } else {
        length
    }
}

fn parse_description(tokens: &[Token]) -> Option<Description> {
    let to_pattern = |token: &Token| FilePattern {
        text: token.unquoted().to_vec(),
        range: token.range(),
    };
    let (mut file, mut excluded) = (None, Vec::new());
    let mut rest = tokens;
    while let [token, ..] = rest {
        let length = if is_filter(token) {
            measure_call(rest)
        } else {
            1
        };
        if token.text == b"EXCLUDE_FILE" {
            let names = rest[1..length]
                .iter()
                .filter(|name| !matches!(name.text, b"(" | b")"));
            excluded.extend(names.map(to_pattern));
        } else if !is_filter(token) && !is_sort(token) && !matches!(token.text, b"KEEP" | b"(") {
            file.get_or_insert_with(|| to_pattern(token));
        }
        rest = &rest[length..];
    }
    Some(Description {
        range: tokens.first()?.start..tokens.last()?.range().end,
        file: file.filter(|file| file.text != b"CONSTRUCTORS")?,
        excluded,
    })
}

#[cfg(test)]
mod tests {
    use bstr::ByteSlice;

    use super::*;

    /// Each description as it is spelt, its file pattern, and its excluded patterns.
    const DESCRIPTIONS: [(&str, &str, &str); 9] = [
        ("*(.text .text.*)", "*", ""),
        ("driver.o", "driver.o", ""),
        ("KEEP (*crt?.o (.ctors))", "*crt?.o", ""),
        ("\"a b.o\"(.data)", "a b.o", ""),
        (
            "*lib[!c].a:*/x.o(SORT_BY_NAME(.a.*))",
            "*lib[!c].a:*/x.o",
            "",
        ),
        ("SORT(*.o)(.table)", "*.o", ""),
        ("KEEP(*(EXCLUDE_FILE (*a.o *b.o) .ctors))", "*", "*a.o *b.o"),
        ("EXCLUDE_FILE(*c.o) *d*(.bss)", "*d*", "*c.o"),
        (
            "INPUT_SECTION_FLAGS (SHF_MERGE & !SHF_WRITE) *e.o(.x)",
            "*e.o",
            "",
        ),
    ];
    const OTHER_STATEMENTS: [&str; 9] = [
        ". = ALIGN(4);",
        ". += (a + b) * 2;",
        "x<<=1;",
        "y=MAX(1,2),",
        "PROVIDE(z = .);",
        "LONG(0)",
        "SORT(CONSTRUCTORS)",
        "/* f.o(.text) */",
        "ASSERT(a == b, \"g.o(.text)\");",
    ];

    #[test]
    fn finds_each_description_among_random_statements() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let (mut body, mut expected) = (String::new(), Vec::new());
            for _ in 0..rng.usize(..8) {
                body += if rng.bool() {
                    expected.extend(rng.choice(DESCRIPTIONS));
                    expected.last().unwrap().0
                } else {
                    rng.choice(OTHER_STATEMENTS).unwrap()
                };
                body += " ";
            }
            let section = match rng.bool() {
                true => format!(".a 0x10 (OVERLAY) : AT(4) {{ {body} }} >RAM =0"),
                false => format!("OVERLAY 0x10 : {{ .a {{ {body} }} }}"),
            };
            let script = format!(
                "MEMORY {{ RAM : o = 0 }} SECTIONS {{ s = 1; {section} }} VERSION {{ V {{ h; }}; }}"
            );
            let found = find_descriptions(script.as_bytes());
            assert_eq!(found.len(), expected.len(), "{script}");
            for (found, (text, file, excluded)) in found.iter().zip(expected) {
                assert_eq!(&script[found.range.clone()], text);
                assert_eq!(found.file.text.as_bstr(), file);
                let names = found.excluded.iter().map(|pattern| &pattern.text);
                assert_eq!(bstr::join(" ", names).as_bstr(), excluded);
            }
        }
    }

    #[test]
    fn accepts_any_sequence_of_tokens() {
        let mut rng = fastrand::Rng::with_seed(2);
        let tokens = [
            "(",
            ")",
            "{",
            "}",
            "=",
            ";",
            "SORT",
            "KEEP",
            "EXCLUDE_FILE",
            "ASCIZ",
            "a.o",
            "*",
        ];
        for _ in 0..5000 {
            let body: Vec<_> = (0..rng.usize(..10))
                .filter_map(|_| rng.choice(tokens))
                .collect();
            let script = format!("SECTIONS {{ .a : {{ {}", body.join(" "));
            for found in find_descriptions(script.as_bytes()) {
                assert!(
                    found.range.start <= found.file.range.start
                        && found.file.range.end <= found.range.end
                );
            }
        }
    }
}
