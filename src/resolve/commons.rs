//! Common symbols, whose one surviving copy must be as large and as aligned as any.

use std::collections::BTreeMap;

use borsh::{BorshDeserialize, BorshSerialize};

use super::Member;
use crate::llvm::{Kind, Linkage, Module};

/// The largest size and alignment of some common symbols, by IR name.
#[derive(Clone, Default, Hash, BorshSerialize, BorshDeserialize)]
pub struct Commons(BTreeMap<Vec<u8>, (u64, u32)>);

impl Commons {
    pub fn new(members: &[Member]) -> Self {
        let mut largest = BTreeMap::<_, (u64, u32)>::new();
        for (symbol, _) in members.iter().flat_map(Member::symbols) {
            if let Some((size, alignment)) = symbol.common() {
                let entry = largest.entry(symbol.ir_name().to_vec()).or_default();
                *entry = (entry.0.max(size), entry.1.max(alignment));
            }
        }
        Self(largest)
    }

    /// Those that prevail in `member` and that another module wants larger or more aligned.
    pub fn to_enlarge_in(&self, member: &Member) -> Self {
        let enlarged = member
            .symbols()
            .filter(|(_, resolution)| resolution.prevailing)
            .filter_map(|(symbol, _)| {
                let own = symbol.common()?;
                self.0
                    .get_key_value(symbol.ir_name())
                    .filter(|(_, largest)| **largest != own)
            });
        Self(
            enlarged
                .map(|(name, largest)| (name.clone(), *largest))
                .collect(),
        )
    }

    pub fn names(&self) -> impl Iterator<Item = &[u8]> {
        self.0.keys().map(Vec::as_slice)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn enlarge(&self, module: &Module) {
        for (name, &(size, alignment)) in &self.0 {
            let is_common = |global: &crate::llvm::Global| {
                global.kind() == Kind::Variable && global.linkage() == Linkage::Common
            };
            if let Some(variable) = module.find(name).filter(is_common) {
                let variable = if variable.size() == size {
                    variable
                } else {
                    variable.resize_common(size)
                };
                variable.set_alignment(alignment);
            }
        }
    }
}
