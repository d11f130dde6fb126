//! Which statics need another name before their modules are merged. See [`crate::statics`].

use rustc_hash::{FxHashMap, FxHashSet};

use crate::llvm::{self, Module, Symbol};
use crate::resolve::Member;
use crate::{asm, statics};

pub struct Clashes {
    /// For each module, the locals to rename.
    renames: Vec<Vec<Vec<u8>>>,
    /// Library names that no module has as a global, and that a static may therefore keep.
    free: FxHashSet<Vec<u8>>,
    /// The `.L` labels of the modules so far. No symbol table lists those.
    labels: FxHashSet<Vec<u8>>,
}

/// The modules that have a name.
#[derive(Default)]
struct Holders {
    as_local: Vec<usize>,
    as_global: Vec<usize>,
}

impl Clashes {
    pub fn new(members: &[&Member]) -> Self {
        let table = |member: &Member| {
            let symbols = member.input().file.symbols(member.position).into_iter();
            symbols.filter(|symbol| !symbol.is_format_specific())
        };
        let is_at_risk = |symbol: &Symbol| {
            // A static that asm names must be `used`.
            symbol.is_used()
                || symbol.ir_name().is_empty()
                || (!symbol.is_global() && statics::is_library_name(symbol.name()))
        };
        let mut holders = FxHashMap::<Vec<u8>, Holders>::default();
        for symbol in members
            .iter()
            .flat_map(|member| table(member))
            .filter(is_at_risk)
        {
            holders.entry(symbol.name().to_vec()).or_default();
        }
        for (number, member) in members.iter().enumerate() {
            for symbol in table(member) {
                if let Some(holders) = holders.get_mut(symbol.name()) {
                    if symbol.is_global() {
                        &mut holders.as_global
                    } else {
                        &mut holders.as_local
                    }
                    .push(number);
                }
            }
        }

        let mut renames = vec![Vec::new(); members.len()];
        let mut free = FxHashSet::default();
        for (name, mut holders) in holders {
            holders.as_local.dedup();
            // Asm that names its own module's static shows up as a global reference too.
            let is_global = holders
                .as_global
                .iter()
                .any(|number| holders.as_local.binary_search(number).is_err());
            let is_like_library = members.len() > 1 && statics::is_library_name(&name);
            if is_like_library && !is_global {
                free.insert(name.clone());
            }
            let is_wanted_globally = is_like_library || is_global;
            for &number in holders
                .as_local
                .iter()
                .skip(usize::from(!is_wanted_globally))
            {
                renames[number].push(name.clone());
            }
        }
        Self {
            renames,
            free,
            labels: FxHashSet::default(),
        }
    }

    /// Renames the clashing locals of module `number`.
    pub fn separate(&mut self, number: usize, module: &Module) -> llvm::Result<()> {
        let text = module.asm();
        let mut names: FxHashSet<Vec<u8>> = self.renames[number].drain(..).collect();
        if !names.is_empty() {
            let implicit = statics::implicit(module);
            names.retain(|name| !(implicit.contains(name) && self.free.remove(name)));
        }
        let mut labels = FxHashSet::default();
        for statement in asm::statements(&text) {
            labels.extend(
                statement
                    .defines
                    .iter()
                    .filter(|name| name.starts_with(b".L"))
                    .map(|name| name.to_vec()),
            );
            for exported in statement.exports() {
                names.remove(*exported);
            }
        }
        names.extend(
            labels
                .into_iter()
                .filter(|label| !self.labels.insert(label.clone())),
        );
        if !names.is_empty() {
            module.load_bodies()?;
            statics::rename(module, &names, &format!(".m{number}"));
        }
        Ok(())
    }
}
