//! Shared, immutable bytes.

use std::ops::{Deref, Range};
use std::sync::Arc;

/// A cheap handle on the contents of an input, or on a stretch of them.
#[derive(Clone)]
pub struct Bytes {
    owner: Arc<dyn AsRef<[u8]> + Send + Sync>,
    range: Range<usize>,
}

impl Bytes {
    pub(crate) fn new(owner: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self {
            range: 0..owner.as_ref().len(),
            owner: Arc::new(owner),
        }
    }

    /// The `size` bytes at `offset`, if there are that many.
    pub fn slice(&self, offset: u64, size: u64) -> Option<Self> {
        let start = self.range.start.checked_add(offset.try_into().ok()?)?;
        let end = start.checked_add(size.try_into().ok()?)?;
        (end <= self.range.end).then(|| Self {
            owner: self.owner.clone(),
            range: start..end,
        })
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self::new(bytes)
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &(*self.owner).as_ref()[self.range.clone()]
    }
}
