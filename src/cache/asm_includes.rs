//! Detects asm that reads another file, whose contents no cache key covers.

use bstr::ByteSlice;

const DIRECTIVES: [&[u8]; 2] = [b".incbin", b".include"];
/// The prefixes of the directives in whose bodies the assembler substitutes `\name` and `\()`.
const SUBSTITUTING_DIRECTIVES: [&str; 3] = [".macro", ".irp", ".rep"];

/// Whether assembling `text` may read another file.
pub fn may_include_files(text: &[u8]) -> bool {
    let text = text.to_ascii_lowercase();
    let contains = |name: &&str| text.contains_str(name);
    let literals = if SUBSTITUTING_DIRECTIVES.iter().any(contains) {
        split_at_arguments(&text)
    } else {
        vec![text.clone()]
    };
    // After `.altmacro`, a parameter needs no backslash, so any word may be one.
    contains(&".altmacro") || DIRECTIVES.iter().any(|name| may_spell(&literals, name))
}

fn get_leading_word(text: &[u8]) -> &[u8] {
    let is_name = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
    &text[..text.iter().take_while(is_name).count()]
}

/// The literal text before, between and after the `\name` substitutions, without any `\()`.
fn split_at_arguments(text: &[u8]) -> Vec<Vec<u8>> {
    let mut pieces = text.split_str("\\");
    let mut literal = pieces.next().unwrap_or_default().to_vec();
    let mut literals = Vec::new();
    for piece in pieces {
        let name = get_leading_word(piece);
        if !name.is_empty() {
            literals.push(std::mem::take(&mut literal));
        }
        literal.extend(piece.strip_prefix(b"()").unwrap_or(&piece[name.len()..]));
    }
    literals.push(literal);
    literals
}

/// Whether `directive` is in a literal, or can span the boundary of a substitution, as in
/// `.inc\kind` or `\first\second`. One that is built from parts does so in its last expansion.
fn may_spell(literals: &[Vec<u8>], directive: &[u8]) -> bool {
    literals.iter().enumerate().any(|(index, literal)| {
        let (follows_argument, precedes_argument) = (index > 0, index + 1 < literals.len());
        let word = get_leading_word(literal);
        let ends_with_prefix = (1..directive.len()).any(|end| literal.ends_with(&directive[..end]));
        literal.contains_str(directive)
            || (precedes_argument && ends_with_prefix)
            || (follows_argument && !word.is_empty() && directive.ends_with(word))
            || (follows_argument && precedes_argument && directive.contains_str(literal))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn ordinary_macros_include_nothing() {
        for body in [
            r"mov \a, \b",
            r".L\@: \a\()_end: .size \a, .-\a",
            r"add \a\().4s, v\b\().4s",
            r#".ascii "line\n""#,
        ] {
            let text = format!(".macro m a, b\n{body}\n.endm");
            assert!(!may_include_files(text.as_bytes()), "{body}");
        }
    }

    proptest! {
        #![proptest_config(crate::tests::seeded())]

        #[test]
        fn a_directive_is_found_however_it_is_cut_into_arguments(
            directive in prop::sample::select(&DIRECTIVES[..]),
            choices in prop::collection::vec(0..4u8, 8),
        ) {
            let (mut body, mut arguments) = (String::new(), String::new());
            for (&byte, choice) in directive.iter().zip(choices) {
                let character = char::from(byte);
                match choice {
                    0 => body += &format!("\\(){character}"),
                    1 => {
                        body += &format!("\\p{}", arguments.len());
                        arguments += &format!("{character},");
                    }
                    _ if body.ends_with(|last: char| last.is_ascii_digit()) => body += &format!("\\(){character}"),
                    _ => body.push(character),
                }
            }
            let text = format!(".macro m parameters\n{body} \"file\"\n.endm\nm {arguments}");
            prop_assert!(may_include_files(text.as_bytes()), "{text}");
        }
    }
}
