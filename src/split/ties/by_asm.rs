//! The ties that asm makes, since an assembler knows only the one object that it is writing.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Ties;
use crate::llvm::{Linkage, Module};
use crate::split::graph::{Graph, Node};
use crate::{asm, statics};

/// A piece of asm, after the number of the node that holds it.
type Text<'a> = (usize, &'a [u8]);

impl Ties {
    pub(super) fn tie_by_asm(&mut self, module: &Module, graph: &Graph) {
        let module_asm = module.asm();
        let in_functions = graph.emitted().flat_map(|(number, node)| {
            node.asm
                .iter()
                .map(move |call| (number, call.text.as_slice()))
        });
        let mut texts: Vec<_> = in_functions.collect();
        texts.push((graph.nodes.len(), &module_asm));
        texts.retain(|(_, text)| !text.is_empty());
        if texts.is_empty() {
            return;
        }
        let symbols = AsmSymbols::new(module, &texts);
        self.common_asm = bstr::concat(&symbols.reference_versions);
        let mut locals = symbols.defined.iter().filter(|name| symbols.is_local(name));
        if locals.any(|name| statics::is_implicit_name(module, name)) {
            self.tie_all();
        }
        self.tie_by_names(graph, &texts, &symbols);
        self.tie_by_numbered_labels(&texts);
        self.tie_by_section_flags(graph, &texts);
        self.tie_by_operands(graph);
    }

    fn tie_by_names(&mut self, graph: &Graph, texts: &[Text], symbols: &AsmSymbols) {
        let names: Vec<_> = graph
            .nodes
            .iter()
            .map(|node| node.global.symbol_name())
            .collect();
        let by_name: FxHashMap<_, _> = names.iter().map(Vec::as_slice).zip(0..).collect();
        // A private global's symbol has a prefix, and on Darwin every symbol has one.
        let find = |word: &[u8]| {
            let spellings = [
                Some(word),
                word.strip_prefix(b".L"),
                word.strip_prefix(b"_"),
            ];
            spellings
                .into_iter()
                .flatten()
                .find_map(|name| by_name.get(name).copied())
        };
        let mut by_label = Vec::new();
        for &(holder, text) in texts {
            let generated_names = symbols.generated_names.iter().map(Vec::as_slice);
            let generated_names = generated_names.filter(|_| holder == graph.nodes.len());
            // Macros can use and define anything, and each object counts `%=` from zero.
            let numbers_symbols = text.contains_str("${:uid}")
                && asm::statements(text).any(|statement| !statement.exports().is_empty());
            by_label
                .extend((symbols.is_opaque || numbers_symbols).then_some((b"".as_slice(), holder)));
            for word in asm::mentions(text).chain(generated_names) {
                by_label.extend(symbols.defined.contains(word).then_some((word, holder)));
                let Some(number) = find(word) else { continue };
                let Node {
                    global, is_emitted, ..
                } = graph.nodes[number];
                self.is_named_in_asm[number] = true;
                // An undefined symbol is weak or hidden only in an object that says so.
                self.is_confined[number] |= symbols.vanishing.contains(word)
                    || if is_emitted {
                        global.is_local()
                    } else {
                        symbols.is_local(word)
                            || symbols.qualified.contains(word)
                            || global.linkage() == Linkage::ExternalWeak
                    };
                if is_emitted || self.is_confined[number] {
                    self.groups.union(holder, number);
                }
            }
        }
        // No parser lists the temporary labels that macros make, and only their own object has those.
        for (number, name) in names.iter().enumerate() {
            if symbols.is_opaque && name.starts_with(b".L") && !graph.nodes[number].is_emitted {
                self.is_confined[number] = true;
                by_label.push((b"", number));
            }
        }
        self.tie_by(by_label.into_iter());
    }

    /// A reference such as `1b` may mean a label that another holder's asm defines.
    fn tie_by_numbered_labels(&mut self, texts: &[Text]) {
        let (mut defined, mut used) = (FxHashSet::default(), FxHashSet::default());
        for &(holder, text) in texts {
            for statement in asm::statements(text) {
                defined.extend(statement.numbers.iter().map(|&label| (label, holder)));
                let labels = statement.operands().iter().filter_map(|word| {
                    let label = word.strip_suffix(b"b").or(word.strip_suffix(b"f"))?;
                    (!label.is_empty() && label.iter().all(u8::is_ascii_digit)).then_some(label)
                });
                used.extend(labels.map(|label| (label, holder)));
            }
        }
        let foreign: FxHashSet<_> = used.difference(&defined).map(|&(label, _)| label).collect();
        let holders = defined.union(&used).copied();
        self.tie_by(holders.filter(|(label, _)| foreign.contains(label)));
    }

    /// Asm that enters a section without giving its flags counts on other code to have given them.
    fn tie_by_section_flags(&mut self, graph: &Graph, texts: &[Text]) {
        let in_asm = texts.iter().flat_map(|&(holder, text)| {
            asm::statements(text).filter_map(move |statement| Some((statement.section()?, holder)))
        });
        let in_ir = graph
            .emitted()
            .filter_map(|(number, node)| Some(((node.global.section()?, true), number)));
        let (in_asm, in_ir): (Vec<_>, Vec<_>) = (in_asm.collect(), in_ir.collect());
        let entries = [in_asm.as_slice(), &in_ir].concat();
        // Asm may put labels around the globals of a section, by subsections or by order alone.
        let ir_sections: FxHashSet<_> = in_ir.iter().map(|((name, _), _)| name).collect();
        let asm_sections: FxHashSet<_> = in_asm.iter().map(|((name, _), _)| name).collect();
        self.tie_by(entries.iter().filter_map(|((name, _), holder)| {
            (ir_sections.contains(name) && asm_sections.contains(name)).then_some((name, *holder))
        }));
        let seen: FxHashSet<_> = entries
            .iter()
            .map(|((name, has_flags), _)| (name, *has_flags))
            .collect();
        self.tie_by(entries.iter().filter_map(|((name, has_flags), holder)| {
            seen.contains(&(name, !has_flags))
                .then_some((name, *holder))
        }));
    }

    /// To copy an operand's value, or subtract one from another, the assembler needs its definition.
    fn tie_by_operands(&mut self, graph: &Graph) {
        for (holder, node) in graph.emitted() {
            for call in node.asm.iter().filter(|call| !call.operands.is_empty()) {
                let computes = |statement: asm::Statement| {
                    statement.assigns()
                        || (call.operands.len() > 1 && statement.text.contains(&b'-'))
                };
                if asm::statements(&call.text).any(computes) {
                    for &operand in &call.operands {
                        if graph.nodes[operand].is_emitted {
                            self.groups.union(holder, operand);
                        }
                    }
                }
            }
        }
    }
}

/// What all the asm in a module says about names.
#[derive(Default)]
struct AsmSymbols<'a> {
    defined: FxHashSet<&'a [u8]>,
    exported: FxHashSet<&'a [u8]>,
    /// Those that it makes weak, or gives a visibility.
    qualified: FxHashSet<&'a [u8]>,
    /// Those that the object may have no symbol for, global or not: what `.symver` renames, and a
    /// second name for something undefined.
    vanishing: FxHashSet<&'a [u8]>,
    /// The directives that pick a version of a library's function, which any code may call.
    reference_versions: BTreeSet<Vec<u8>>,
    /// Whether it can say more than its text shows.
    is_opaque: bool,
    /// If so, the names that LLVM's parser finds in the module's asm.
    generated_names: Vec<Vec<u8>>,
}

impl<'a> AsmSymbols<'a> {
    fn new(module: &Module, texts: &[Text<'a>]) -> Self {
        let (mut symbols, mut renamings) = (Self::default(), Vec::new());
        for statement in texts.iter().flat_map(|&(_, text)| asm::statements(text)) {
            symbols.is_opaque |= statement.generates_text();
            symbols.defined.extend(&statement.defines);
            symbols.exported.extend(statement.exports());
            match &*statement.operation {
                b".weak" | b".hidden" | b".protected" | b".internal" => {
                    symbols.qualified.extend(statement.operands());
                }
                operation if operation == b".symver" || statement.assigns() => {
                    renamings.push(statement)
                }
                _ => {}
            }
        }
        // `.rept` can number names by `\+`.
        symbols.is_opaque |= texts.iter().any(|(_, text)| text.contains_str("\\+"));
        if symbols.is_opaque {
            symbols.generated_names = module.parse_asm_symbols();
        }
        let is_undefined = |name: &&[u8]| {
            !symbols.defined.contains(name)
                && !module.find(name).is_some_and(|global| global.is_emitted())
        };
        for statement in renamings {
            let operands = statement.operands();
            if statement.assigns() {
                let mut names = operands.iter().filter(|word| !word[0].is_ascii_digit());
                if names.any(is_undefined) {
                    symbols.vanishing.extend(&statement.defines);
                }
            } else if !operands.first().is_some_and(is_undefined) {
                symbols.vanishing.extend(operands.first());
            } else if statement.defines.is_empty() {
                symbols
                    .reference_versions
                    .insert([&statement.text, b"\n".as_slice()].concat());
            }
        }
        symbols
    }

    /// Whether asm may define it for its own object alone.
    fn is_local(&self, name: &[u8]) -> bool {
        (self.is_opaque || self.defined.contains(name)) && !self.exported.contains(name)
    }
}
