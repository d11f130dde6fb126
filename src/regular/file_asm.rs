//! Merging file-scope asm, so that each module's assembles as it would alone.

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use crate::asm::{self, Macros};
use crate::llvm::{self, Module};
use crate::resolve::Member;

/// Directives that describe a symbol without defining it. Each but the last two takes a list.
const ATTRIBUTES: [&[u8]; 7] = [
    b".weak",
    b".local",
    b".hidden",
    b".internal",
    b".protected",
    b".size",
    b".type",
];

/// What the merge knows about the asm of a unit's modules.
pub struct FileAsm<'a> {
    members: &'a [&'a Member],
    /// The macros of the modules so far that have kept their names.
    macros: Macros,
    /// The names that the unit defines. Filled for the first module that has asm.
    defined: Option<FxHashSet<&'a [u8]>>,
}

impl<'a> FileAsm<'a> {
    pub fn new(members: &'a [&'a Member]) -> Self {
        Self {
            members,
            macros: Macros::default(),
            defined: None,
        }
    }

    /// Keeps the macros and the assembler state of module `number` from reaching other modules.
    pub fn isolate(&mut self, number: usize, module: &Module) -> llvm::Result<()> {
        if self.members.len() == 1 || module.asm().is_empty() {
            return Ok(());
        }
        module.edit_asm(|text| {
            asm::restore_initial_state(&asm::expand_includes(text), &module.triple())
        });
        let text = module.asm();
        let macros = Macros::find_in(&text);
        // Renaming is inexact where names are computed, and is then done only to avoid a clash.
        if macros.is_empty()
            || (asm::has_computed_operations(&text) && !macros.intersects(&self.macros))
        {
            self.macros.extend(&macros);
            return Ok(());
        }
        let labels: FxHashSet<_> = asm::statements(&text)
            .flat_map(|statement| statement.defines)
            .collect();
        let is_symbol = |name: &[u8]| labels.contains(name) || module.find(name).is_some();
        let rename =
            |text: &[u8]| macros.add_prefix(text, format!("m{number}.").as_bytes(), is_symbol);
        module.load_bodies()?;
        module.edit_asm(rename);
        for call in module
            .globals()
            .into_iter()
            .flat_map(|global| global.body().asm)
        {
            call.set_text(&rename(&call.text()));
        }
        Ok(())
    }

    /// Has the assembler skip the definitions in the asm of `member` that lost to others.
    pub fn discard_losing_definitions(&mut self, member: &Member, module: &Module) {
        let text = module.asm();
        if text.is_empty() {
            return;
        }
        let defined = self.defined.get_or_insert_with(|| {
            let symbols = self.members.iter().flat_map(|member| member.symbols());
            symbols
                .filter(|(_, resolution)| resolution.prevailing)
                .map(|(symbol, _)| symbol.name())
                .collect()
        });
        // A mere reference keeps its `.weak`, unless that would weaken a definition in this unit.
        let mut losing: Vec<_> = member
            .symbols()
            .filter(|(symbol, resolution)| symbol.ir_name().is_empty() && !resolution.prevailing)
            .filter(|(symbol, _)| !symbol.is_undefined() || defined.contains(symbol.name()))
            .map(|(symbol, _)| symbol.name())
            .collect();
        // The target of a `.symver` stays as long as its versioned name does.
        for statement in
            asm::statements(&text).filter(|statement| statement.operation == b".symver")
        {
            let alias = statement
                .text
                .split_str(",")
                .nth(1)
                .unwrap_or_default()
                .trim_ascii();
            if !losing.contains(&alias) {
                losing.retain(|name| statement.operands().first() != Some(name));
            }
        }
        let definitions = member
            .symbols()
            .filter(|(symbol, _)| symbol.ir_name().is_empty() && !symbol.is_undefined());
        let definitions: FxHashSet<_> = definitions.map(|(symbol, _)| symbol.name()).collect();
        let discarded = losing
            .iter()
            .copied()
            .filter(|name| definitions.contains(name))
            .collect();
        // Even an empty list is needed, as it ends the list of the module before.
        let separator: &[u8] = if losing.is_empty() { b"" } else { b" " };
        let names = bstr::join(", ", losing);
        module.edit_asm(|text| {
            [
                b".lto_discard",
                separator,
                &names,
                b"\n",
                &adapt_attributes(text, &discarded),
            ]
            .concat()
        });
    }
}

/// `.lto_discard` fails to parse a list in which a name follows a discarded one, so each name gets
/// a directive of its own. It also keeps `.size` and `.type`, which would describe the winner.
fn adapt_attributes(text: &[u8], discarded: &FxHashSet<&[u8]>) -> Vec<u8> {
    let (mut output, mut copied_length) = (Vec::new(), 0);
    for statement in
        asm::statements(text).filter(|statement| ATTRIBUTES.contains(&&*statement.operation))
    {
        let Some(operation) = statement.operation_range.clone() else {
            continue;
        };
        let replacement = if matches!(&*statement.operation, b".size" | b".type") {
            if !statement
                .operands()
                .first()
                .is_some_and(|name| discarded.contains(name))
            {
                continue;
            }
            Vec::new()
        } else {
            let list = &statement.text[operation.start - statement.range.start..];
            if !list.contains_str(",") || list.contains_str("\"") {
                continue;
            }
            list.replace(",", [b"\n", &statement.operation[..], b" "].concat())
        };
        output.extend([&text[copied_length..operation.start], &replacement].concat());
        copied_length = statement.range.end;
    }
    output.extend(&text[copied_length..]);
    output
}
