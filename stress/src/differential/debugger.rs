//! What gdb resolves.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use object::Object;

use super::image::{Image, normalize_name};
use super::{Facts, add_fact};
use crate::process::run;

/// For each function: its file and line, the names in its scope, and the statics of its file.
const SCRIPT: &str = r#"
python
import itertools
def describe(symbol):
    return f"{symbol.name}: {symbol.type} at {symbol.symtab.filename}:{symbol.line}"
for address, name in FUNCTIONS:
    location, block = gdb.find_pc_line(address), gdb.block_for_pc(address)
    if location.symtab is None or block is None:
        continue
    while block.superblock is not None and not block.superblock.is_static and not block.is_static:
        block = block.superblock
    statics = (symbol for symbol in block.static_block if symbol.is_variable and symbol.addr_class != gdb.SYMBOL_LOC_OPTIMIZED_OUT)
    lines = sorted({describe(symbol) for symbol in itertools.chain(block, statics) if symbol.symtab})
    print(name, f"{location.symtab.filename}:{location.line}", *lines, sep="\t")
end
"#;
/// gdb takes milliseconds for each function, so a large program is sampled.
const MOST_FUNCTIONS: usize = 200;

pub fn describe_debug_info(path: &Path, image: &Image, facts: &mut Facts) -> Result<()> {
    if image.is_relocatable() || image.file.section_by_name(".debug_info").is_none() {
        return Ok(());
    }
    let is_code = |&(address, _, _): &(u64, &str, u64)| {
        let section = image.find_data(address);
        section.is_some_and(|(name, _)| name == ".text")
    };
    let mut functions: Vec<_> = image.list_symbols().filter(is_code).collect();
    functions.sort_by_key(|&(_, name, _)| name);
    let sample = functions
        .iter()
        .step_by(functions.len().div_ceil(MOST_FUNCTIONS).max(1));
    let sample: Vec<_> = sample.map(|(address, name, _)| (address, name)).collect();
    let script = tempfile::NamedTempFile::new()?;
    std::fs::write(&script, SCRIPT.replace("FUNCTIONS", &format!("{sample:?}")))?;
    let mut gdb = Command::new("gdb");
    gdb.env("LC_ALL", "C.UTF-8");
    let output = run(gdb
        .args(["-batch", "-nx", "-x"])
        .args([script.path(), path]))?;
    for line in String::from_utf8_lossy(&output.stdout).lines() {
        if let Some((name, text)) = line.split_once('\t') {
            let text = normalize_name(&text.replace('\t', "\n"));
            add_fact(facts, format!("debug info of {name}"), &text);
        }
    }
    Ok(())
}
