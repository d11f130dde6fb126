//! One record for each name, summing up its occurrences in all modules.
//!
//! A name that stays inside its [unit](super::units) can become local.

use rustc_hash::FxHashMap;

use super::{Member, Resolution};
use crate::Result;
use crate::llvm::{self, Index, Symbol};

pub struct Record<'a> {
    /// The prevailing occurrence's name in the IR, else the first one that has such a name.
    pub ir_name: &'a [u8],
    pub prevailing: bool,
    /// Something outside its unit refers to it.
    pub external: bool,
    /// Something that no summary describes refers to it.
    pub outside_summary: bool,
    pub export_dynamic: bool,
    pub wrapped: bool,
    pub unnamed_addr: bool,
    /// No module minds having a copy of its own.
    pub omittable: bool,
    unit: usize,
    group: usize,
    guid: u64,
    /// What modules store as its GUID, where that is not `guid`, the hash of its name.
    stored_guids: Vec<u64>,
}

impl<'a> Record<'a> {
    fn first(symbol: &'a Symbol, member: &Member) -> Self {
        Self {
            ir_name: symbol.ir_name(),
            prevailing: false,
            external: false,
            outside_summary: false,
            export_dynamic: false,
            wrapped: false,
            unnamed_addr: true,
            omittable: true,
            unit: member.unit,
            group: member.file.group,
            guid: 0,
            stored_guids: Vec::new(),
        }
    }

    fn add(&mut self, symbol: &'a Symbol, resolution: Resolution, member: &Member) {
        // Summaries cannot connect two spellings of a name, such as one in asm and one in the IR.
        let spelt_differently = self.ir_name != symbol.ir_name();
        let pinned = spelt_differently || resolution.visible_to_regular || symbol.is_used();
        if resolution.prevailing || (!self.prevailing && self.ir_name.is_empty()) {
            self.ir_name = symbol.ir_name();
        }
        self.prevailing |= resolution.prevailing;
        self.external |= pinned || resolution.linker_redefined || member.unit != self.unit;
        // The thin link makes a read-only variable local, on the assumption that each user imports it.
        let is_shared_by_groups = member.file.group != self.group && !symbol.is_executable();
        self.outside_summary |= pinned || is_shared_by_groups || !member.info().has_summary;
        self.export_dynamic |= resolution.export_dynamic;
        self.wrapped |= resolution.wrapped;
        self.unnamed_addr &= symbol.has_unnamed_addr();
        self.omittable &= symbol.is_omittable() || symbol.has_unnamed_addr();
    }
}

pub struct Records<'a> {
    records: Vec<Record<'a>>,
    /// For each member, which record each of its symbols has.
    positions: Vec<Vec<usize>>,
}

impl<'a> Records<'a> {
    pub fn new(members: &'a [Member]) -> Result<Self> {
        let mut positions = FxHashMap::<&[u8], usize>::default();
        let (mut records, mut by_member) = (Vec::new(), vec![Vec::new(); members.len()]);
        for (number, member) in members.iter().enumerate() {
            for (symbol, resolution) in member.symbols() {
                let position = *positions.entry(symbol.name()).or_insert_with(|| {
                    records.push(Record::first(symbol, member));
                    records.len() - 1
                });
                by_member[number].push(position);
                let record = &mut records[position];
                if record.prevailing && resolution.prevailing {
                    let name = String::from_utf8_lossy(symbol.name());
                    return Err(member
                        .input()
                        .unusable(format!("multiple definition of '{name}'; remove one")));
                }
                record.add(symbol, resolution, member);
            }
        }
        records
            .iter_mut()
            .for_each(|record| record.guid = llvm::guid(record.ir_name));
        Ok(Self {
            records,
            positions: by_member,
        })
    }

    /// Takes over the GUIDs that the summaries in `index` store.
    pub fn adopt_stored_guids(&mut self, index: &Index) {
        for record in &mut self.records {
            if let Some(guids) = index.stored_guids.get(&record.guid) {
                record.stored_guids.clone_from(guids);
                // Other modules refer to it by the hash of its name, which leads to no summary.
                record.outside_summary = true;
            }
        }
    }

    /// The records that have a name in the IR.
    pub fn iter(&self) -> impl Iterator<Item = &Record<'a>> {
        self.records
            .iter()
            .filter(|record| !record.ir_name.is_empty())
    }

    /// The resolutions of the link's member `number`, by the GUIDs of its names in the IR.
    pub fn decisions(
        &self,
        number: usize,
        member: &Member,
    ) -> impl Iterator<Item = (u64, Resolution)> {
        let symbols = member.symbols().zip(&self.positions[number]);
        let named = symbols.filter(|((symbol, _), _)| !symbol.ir_name().is_empty());
        named.flat_map(|((symbol, resolution), &position)| {
            let (name, record) = (symbol.ir_name(), &self.records[position]);
            let guid = if name == record.ir_name {
                record.guid
            } else {
                llvm::guid(name)
            };
            let guids = record.stored_guids.iter().copied().chain([guid]);
            guids.map(move |guid| (guid, resolution))
        })
    }

    /// The names that `--wrap` redirects and that bitcode defines.
    pub fn wrapped(&self) -> Vec<Vec<u8>> {
        self.iter()
            .filter(|record| record.prevailing && record.wrapped)
            .map(|record| record.ir_name.to_vec())
            .collect()
    }

    pub fn guids(&self, select: impl Fn(&Record) -> bool) -> Vec<u64> {
        self.iter()
            .filter(|record| select(record))
            .flat_map(|record| record.stored_guids.iter().copied().chain([record.guid]))
            .collect()
    }
}
