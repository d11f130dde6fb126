//! Content-addressed data.

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use digest_io::IoWrapper;
use sha2::{Digest as _, Sha256};

use crate::reapi::Digest;

/// Data that the server may ask for.
#[derive(Clone)]
pub struct Blob {
    pub digest: Digest,
    source: Source,
}

#[derive(Clone)]
enum Source {
    Memory(Arc<[u8]>),
    File(PathBuf),
}

impl Blob {
    pub fn from_bytes(bytes: Vec<u8>) -> Self {
        Self {
            digest: digest_of(&bytes),
            source: Source::Memory(bytes.into()),
        }
    }

    pub fn from_message(message: &impl prost::Message) -> Self {
        Self::from_bytes(message.encode_to_vec())
    }

    /// Hashes a file without keeping it in memory.
    pub fn from_file(path: impl Into<PathBuf>) -> Result<Self> {
        let path = path.into();
        let mut hasher = IoWrapper(Sha256::new());
        let size = File::open(&path)
            .and_then(|mut file| std::io::copy(&mut file, &mut hasher))
            .with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self {
            digest: Digest {
                hash: hex::encode(hasher.0.finalize()),
                size_bytes: size.try_into()?,
            },
            source: Source::File(path),
        })
    }

    pub fn contents(&self) -> Result<Arc<[u8]>> {
        match &self.source {
            Source::Memory(bytes) => Ok(bytes.clone()),
            Source::File(path) => {
                let name = path.display();
                let bytes = std::fs::read(path).with_context(|| format!("cannot read {name}"))?;
                // A server that trusts its clients would store these bytes under the old digest.
                ensure!(
                    digest_of(&bytes) == self.digest,
                    "{name} changed during the link: link again"
                );
                Ok(bytes.into())
            }
        }
    }
}

pub fn digest_of(bytes: &[u8]) -> Digest {
    Digest {
        hash: hex::encode(Sha256::digest(bytes)),
        size_bytes: bytes.len() as i64,
    }
}
