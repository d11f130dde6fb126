//! A 64-bit hash for generated names and for placement, which is the same on every run of one build.
//!
//! `Hash` implementations need not be injective, so this is not for cache keys: see `cache/key.rs`.

use std::hash::{Hash, Hasher};

struct Blake3Hasher(blake3::Hasher);

impl Hasher for Blake3Hasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        let mut prefix = [0; size_of::<u64>()];
        self.0.finalize_xof().fill(&mut prefix);
        u64::from_be_bytes(prefix)
    }
}

pub fn stable_hash(value: &(impl Hash + ?Sized)) -> u64 {
    let mut hasher = Blake3Hasher(blake3::Hasher::new());
    value.hash(&mut hasher);
    hasher.finish()
}
