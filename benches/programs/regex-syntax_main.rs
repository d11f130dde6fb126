//! Parses, translates and prints generated patterns, and extracts their literals.

use regex_syntax::hir::literal::Extractor;
use regex_syntax::{ParserBuilder, ast};

const FRAGMENTS: [&str; 12] = [
    r"[a-f0-9]{2,8}",
    r"(?i:hello|help|world)",
    r"\p{Greek}+",
    r"(?<year>\d{4})-",
    r"[^\s\x00-\x1f]*?",
    r"(a|bc|def)?",
    r"\b\w+\b",
    r"[[:alpha:]&&[^aeiou]]",
    r"^$",
    r"(?s:.)\z",
    r"x{3}y{0,2}",
    r"(unclosed",
];

#[unsafe(no_mangle)]
extern "C" fn main() -> i32 {
    let (mut checksum, mut error_count) = (0u32, 0);
    for seed in 0..1728 {
        let pattern = [seed % 12, seed / 12 % 12, seed / 144]
            .map(|index| FRAGMENTS[index])
            .concat();
        let mut text = match ParserBuilder::new().build().parse(&pattern) {
            Ok(hir) => format!("{hir}{:?}", Extractor::new().extract(&hir)),
            Err(error) => {
                error_count += 1;
                error.to_string()
            }
        };
        text.extend(
            ast::parse::Parser::new()
                .parse(&pattern)
                .map(|tree| tree.to_string()),
        );
        checksum = text.bytes().fold(checksum, |sum, byte| {
            sum.wrapping_mul(31).wrapping_add(byte.into())
        });
    }
    println!("{error_count} errors, checksum {checksum:08x}");
    0
}
