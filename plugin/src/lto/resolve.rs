//! Choosing among the definitions of each name, which a libLTO client leaves to us.

use std::collections::hash_map::Entry;
use std::ffi::OsStr;
use std::hash::Hash;
use std::sync::Arc;

use ingot_lto::{Config, Input, Link, Resolution, Result, Symbol};
use rustc_hash::FxHashMap;

use super::module::{Source, unusable};

/// Of two definitions the greater prevails, and of two equal ones the first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    Weak,
    Common { size: u64 },
    Strong,
}

fn strength(symbol: &Symbol) -> Strength {
    match symbol.common() {
        Some((size, _)) => Strength::Common { size },
        None if symbol.is_weak() => Strength::Weak,
        None => Strength::Strong,
    }
}

/// Whether a second definition like this one is an error.
fn is_exclusive(symbol: &Symbol) -> bool {
    !symbol.is_undefined() && symbol.comdat().is_none() && strength(symbol) == Strength::Strong
}

/// For each name that may be defined only once, the input that defines it.
#[derive(Default)]
pub struct StrongDefinitions(FxHashMap<Vec<u8>, Arc<OsStr>>);

impl StrongDefinitions {
    /// Records the definitions of `input`, or none of them if an earlier input has one.
    pub fn add(&mut self, input: &Input) -> Result<()> {
        let symbols = input.symbols().iter().filter(|symbol| is_exclusive(symbol));
        let names = symbols.map(Symbol::name);
        if let Some((name, owner)) = names.clone().find_map(|name| self.0.get_key_value(name)) {
            let (name, owner) = (String::from_utf8_lossy(name), owner.display());
            let cause = format!("symbol multiply defined: '{name}' is also in {owner}; remove one");
            return Err(unusable(input.name(), cause));
        }
        let owner = Arc::<OsStr>::from(input.name());
        self.0
            .extend(names.map(|name| (name.to_vec(), owner.clone())));
        Ok(())
    }
}

/// For each key, the first of the places that have the greatest rank.
fn winners<Key: Hash + Eq, Rank: Ord, Place>(
    claims: impl Iterator<Item = (Key, Rank, Place)>,
) -> FxHashMap<Key, (Rank, Place)> {
    let mut best = FxHashMap::<Key, (Rank, Place)>::default();
    for (key, rank, place) in claims {
        match best.entry(key) {
            Entry::Occupied(held) if held.get().0 >= rank => {}
            entry => drop(entry.insert_entry((rank, place))),
        }
    }
    best
}

/// A link of `sources`. `is_visible` says which symbols the world outside them needs.
pub fn link(
    config: Config,
    sources: &[Source],
    is_visible: impl Fn(&Symbol) -> bool,
) -> Result<Link> {
    let definitions = || {
        let symbols = sources.iter().enumerate().flat_map(|(module, source)| {
            let numbered = source.input.symbols().iter().enumerate();
            numbered.map(move |(position, symbol)| (symbol, module, position))
        });
        symbols.filter(|(symbol, ..)| !symbol.is_undefined())
    };
    let comdats = winners(definitions().filter_map(|(symbol, module, _)| {
        let comdat = symbol.comdat()?;
        Some((comdat, sources[module].competing_sizes.get(comdat), module))
    }));
    // Merging drops a losing comdat whole. ThinLTO leaves each one in its object, for the linker.
    let is_kept = |symbol: &Symbol, module| {
        !config.code.merge_all || symbol.comdat().is_none_or(|name| comdats[name].1 == module)
    };
    let prevailing = winners(
        definitions()
            .filter(|&(symbol, module, _)| is_kept(symbol, module))
            .map(|(symbol, module, position)| {
                (symbol.name(), strength(symbol), (module, position))
            }),
    );

    let mut link = Link::new(config);
    for (module, Source { input, .. }) in sources.iter().enumerate() {
        let resolve = |(position, symbol): (usize, &Symbol)| Resolution {
            prevailing: prevailing
                .get(symbol.name())
                .is_some_and(|(_, place)| *place == (module, position)),
            visible_to_regular: is_visible(symbol),
            ..Resolution::default()
        };
        link.add(
            input.clone(),
            input.symbols().iter().enumerate().map(resolve).collect(),
        )?;
    }
    Ok(link)
}
