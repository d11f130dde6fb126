//! Temporary names for locals, which an edit elsewhere does not change.

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::Plan;
use crate::combine::{Manifest, format_token};
use crate::llvm::{Global, Kind, Linkage};
use crate::stable_hash::stable_hash;

/// What the symbol of a private global starts with in ELF.
pub const PRIVATE_PREFIX: &[u8] = b".L";

/// A name without the numbers that LLVM appends to make it unique.
pub fn stem(mut name: &[u8]) -> &[u8] {
    while let Some((before, number)) = name.rsplit_once_str(".") {
        // After these markers the number is a hash, and part of the name.
        if number.is_empty()
            || !number.iter().all(u8::is_ascii_digit)
            || before.ends_with(b".llvm")
            || before.ends_with(b".__uniq")
        {
            break;
        }
        name = before;
    }
    name
}

/// A form of `name` that can be global: `@` would start a version, and `.L` a temporary label.
pub fn sanitize_name(name: &[u8]) -> Vec<u8> {
    name.strip_prefix(PRIVATE_PREFIX)
        .unwrap_or(name)
        .replace("@", ".")
}

/// Makes temporary names, and records in a manifest how to undo them.
pub struct Renamer<'a> {
    manifest: &'a mut Manifest,
    /// By hash of a stem and its discriminator, how many names have been made from them.
    counts: FxHashMap<u64, u64>,
}

impl<'a> Renamer<'a> {
    pub fn new(manifest: &'a mut Manifest) -> Self {
        Self {
            manifest,
            counts: FxHashMap::default(),
        }
    }

    /// A new name that depends on `stem` and `discriminator`, and that becomes `original` again.
    pub fn create_name(&mut self, stem: &[u8], discriminator: &[u8], original: Vec<u8>) -> Vec<u8> {
        let hash = stable_hash(&(stem, discriminator));
        let count = self.counts.entry(hash).or_default();
        let token = loop {
            *count += 1;
            let token = format_token(stable_hash(&(hash, *count)) as u32).into_bytes();
            if !self.manifest.renames.contains_key(&token) {
                break token;
            }
        };
        let name = [sanitize_name(stem).as_slice(), &token].concat();
        self.manifest
            .renames
            .insert(token, (name.clone(), original));
        name
    }

    /// Replaces LLVM's numbers, which count all clashes so far, and names the nameless.
    ///
    /// A private string is named by its contents and other private data by its first user. Whatever
    /// still shares a name is numbered among its namesakes.
    pub fn stabilize_names(&mut self, plan: &Plan, is_shared: &[bool]) {
        let nodes = &plan.graph.nodes;
        let mut first_users = vec![None; nodes.len()];
        for (user, node) in plan.graph.emitted() {
            for &used in &node.references {
                first_users[used].get_or_insert(user);
            }
        }
        let (mut renamed, mut nameless_count) = (Vec::new(), 0);
        for (index, node) in plan.graph.emitted() {
            let (global, mut name) = (node.global, node.global.symbol_name());
            if name.is_empty() {
                nameless_count += 1;
                name = format!("__unnamed_{nameless_count}").into_bytes();
            } else if !global.is_local() || plan.ties.is_named_in_asm[index] {
                continue;
            }
            let (is_nameless, is_private) = (
                global.name().is_empty(),
                global.linkage() == Linkage::Private,
            );
            let stem = if is_nameless { b"unnamed" } else { stem(&name) };
            if stem == name && !is_private && !(is_shared[index] && sanitize_name(&name) != name) {
                continue;
            }
            let get_user = || Some(self::stem(&nodes[first_users[index]?].global.name()).to_vec());
            let is_private_data = is_private && global.kind() == Kind::Variable;
            let discriminator = is_private_data.then(|| get_short_string(global).or_else(get_user));
            // A shared global is not private in its partition, so its symbol lacks the prefix.
            let prefix = if is_private && is_shared[index] {
                PRIVATE_PREFIX
            } else {
                b""
            };
            let original = [prefix, &name].concat();
            renamed.push((
                global,
                self.create_name(stem, &discriminator.flatten().unwrap_or_default(), original),
            ));
        }
        renamed
            .iter()
            .for_each(|(global, name)| global.set_name(name));
    }
}

/// The contents of a string, unless it is too long to be worth hashing.
fn get_short_string(variable: Global) -> Option<Vec<u8>> {
    (variable.size() <= 64 << 10).then(|| variable.string())?
}

/// Lets other partitions refer to a global.
pub fn share(global: Global) {
    match global.linkage() {
        Linkage::Internal | Linkage::Private => global.make_hidden_external(),
        // Its own partition would otherwise drop it once nothing there uses it.
        Linkage::LinkOnceAny => global.set_linkage(Linkage::WeakAny),
        Linkage::LinkOnceODR => global.set_linkage(Linkage::WeakODR),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_stem_loses_counters_but_not_hashes() {
        for (name, stem) in [
            (".str.12.3", ".str"),
            ("f.specialized.2", "f.specialized"),
            ("f.llvm.77.4", "f.llvm.77"),
            ("v2", "v2"),
            ("a.", "a."),
        ] {
            assert_eq!(super::stem(name.as_bytes()), stem.as_bytes());
        }
    }
}
