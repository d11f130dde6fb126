//! The facts in machine code.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::image::{Image, normalize_name};
use super::{Facts, Strictness, add_fact};
use crate::process::run;

const BRANCH_TARGET_MARKS: [&str; 3] = ["endbr", "bti", "lpad"];

pub fn describe_functions(
    path: &Path,
    image: &Image,
    strictness: Strictness,
    facts: &mut Facts,
) -> Result<()> {
    // In a relocatable file all sections have one address, so functions cannot be told apart by it.
    if image.is_relocatable() {
        return Ok(());
    }
    let mut command = Command::new("llvm-objdump-22");
    let listing = run(command
        .args(["--disassemble", "--no-show-raw-insn"])
        .arg(path))?
    .stdout;
    let listing = String::from_utf8_lossy(&listing);
    let instructions: BTreeMap<_, _> = listing
        .lines()
        .filter_map(|line| {
            let (address, text) = line.split_once(':')?;
            Some((u64::from_str_radix(address.trim(), 16).ok()?, text.trim()))
        })
        .collect();
    for (address, name, size) in image.list_symbols() {
        let Some(first) = instructions.get(&address) else {
            continue;
        };
        let mark = BRANCH_TARGET_MARKS
            .iter()
            .find(|mark| first.starts_with(**mark));
        if strictness == Strictness::Interface {
            facts.insert(format!("mark of {name}"), format!("{mark:?}"));
            continue;
        }
        let body = instructions.range(address..address + size);
        let body: Vec<_> = body
            .map(|(_, text)| normalize_instruction(image, text))
            .collect();
        add_fact(facts, format!("code of {name}"), &body.join("\n"));
    }
    Ok(())
}

/// Replaces the addresses in `text` by what is at them.
fn normalize_instruction(image: &Image, text: &str) -> String {
    let parse = |word: &str| u64::from_str_radix(word.strip_prefix("0x")?, 16).ok();
    let describe = |word: &str| image.describe_address(parse(word)?);
    let (operation, comment) = text.split_once("# ").unwrap_or((text, ""));
    let operation = operation.trim_end();
    // A branch, as in `callq 0x1030 <puts@plt>`.
    if let Some((start, label)) = operation.split_once(" <")
        && let Some((mnemonic, target)) = start.rsplit_once(char::is_whitespace)
    {
        let target = describe(target).filter(|_| !label.contains("@plt"));
        return format!("{mnemonic} {}", target.unwrap_or(normalize_name(label)));
    }
    // An operand relative to the instruction, as in `leaq 0x2f(%rip), %rax  # 0x4010 <table>`.
    if let Some((start, rest)) = operation.split_once("(%rip)") {
        let start =
            start.trim_end_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == '-');
        let target = comment.split_whitespace().find_map(describe);
        return format!("{start}{}(%rip){rest}", target.unwrap_or_default());
    }
    let words = operation.split_inclusive(|letter: char| !letter.is_ascii_alphanumeric());
    let normalize_word = |word: &str| {
        let number = word.trim_end_matches(|letter: char| !letter.is_ascii_alphanumeric());
        let description = describe(number).filter(|_| image.has_fixed_addresses());
        description.map_or(word.to_owned(), |description| {
            description + &word[number.len()..]
        })
    };
    words.map(normalize_word).collect()
}
