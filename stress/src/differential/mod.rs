//! The differential test: a split link against one with `exact-pipeline`.
//!
//! Each output is reduced to *facts*, which are texts without addresses under keys such as
//! `symbol main`. The two sets of facts must agree.

mod code;
mod debugger;
mod image;
mod tables;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use image::Image;

/// How alike two links must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Strictness {
    /// For a link that skips passes, which may inline differently. It may have other local symbols,
    /// and other code.
    Interface,
    /// For a link with `no-pass-skipping`.
    Code,
}

type Facts = BTreeMap<String, String>;

const MOST_REPORTED_DIFFERENCES: usize = 12;

/// Fails with the differences between the ELF files `actual` and `expected`.
pub fn compare_outputs(actual: &Path, expected: &Path, strictness: Strictness) -> Result<()> {
    let [actual, expected] = [actual, expected].map(|path| {
        collect_facts(path, strictness).with_context(|| format!("cannot read {}", path.display()))
    });
    let differences = list_differences(&actual?, &expected?, strictness);
    ensure!(
        differences.is_empty(),
        "{} differences from exact-pipeline ({strictness:?}):\n{}",
        differences.len(),
        differences[..differences.len().min(MOST_REPORTED_DIFFERENCES)].join("\n")
    );
    Ok(())
}

fn collect_facts(path: &Path, strictness: Strictness) -> Result<Facts> {
    let contents = std::fs::read(path)?;
    let image = Image::parse(&contents)?;
    let mut facts = Facts::new();
    tables::describe_symbols(&image, strictness, &mut facts);
    tables::describe_sections(&image, &mut facts)?;
    code::describe_functions(path, &image, strictness, &mut facts)?;
    if strictness == Strictness::Code {
        tables::describe_data(&image, &mut facts);
        debugger::describe_debug_info(path, &image, &mut facts)?;
    }
    Ok(facts)
}

/// Facts whose keys start with one of these exist only if inlining and constant merging left them.
const OPTIONAL_PREFIXES: [&str; 3] = ["local ", "mark ", "optional section "];

fn list_differences(actual: &Facts, expected: &Facts, strictness: Strictness) -> Vec<String> {
    let is_optional = |key: &str| {
        let mut prefixes = OPTIONAL_PREFIXES.iter();
        strictness == Strictness::Interface && prefixes.any(|prefix| key.starts_with(prefix))
    };
    let mut differences = Vec::new();
    for (key, text) in actual {
        match expected.get(key) {
            None if is_optional(key) => {}
            None => differences.push(format!("{key}: unexpected")),
            Some(expected_text) if expected_text != text => {
                let lines = text.lines().chain(["<end>"]);
                let mut pairs = lines.zip(expected_text.lines().chain(["<end>"]));
                let (line, expected_line) =
                    pairs.find(|(one, other)| one != other).unwrap_or_default();
                differences.push(format!("{key}: '{line}', expected '{expected_line}'"));
            }
            Some(_) => {}
        }
    }
    let missing = expected.keys().filter(|key| !actual.contains_key(*key));
    differences.extend(
        missing
            .filter(|key| !is_optional(key))
            .map(|key| format!("{key}: missing")),
    );
    differences
}

/// Adds a line to the fact at `key`. Symbols may share a name, and their order is no fact.
fn add_fact(facts: &mut Facts, key: String, text: &str) {
    let fact = facts.entry(key).or_default();
    let mut parts: Vec<_> = fact.split_terminator("\n\n").chain([text]).collect();
    parts.sort_unstable();
    *fact = parts.iter().map(|part| format!("{part}\n\n")).collect();
}
