//! The server's content-addressable storage. Small blobs travel in batches, large ones by ByteStream.

use std::cell::Cell;
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, ensure};
use bazel_remote_apis::google::bytestream::byte_stream_client::ByteStreamClient;
use bazel_remote_apis::google::bytestream::{ReadRequest, WriteRequest};
use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::sync::Semaphore;
use tonic::Status;
use tonic::transport::Channel;

use crate::blob::{Blob, digest_of};
use crate::reapi::content_addressable_storage_client::ContentAddressableStorageClient;
use crate::reapi::{self, CacheCapabilities, Digest, batch_update_blobs_request};
use crate::retry::check;
use crate::server::Server;

/// Well under gRPC's usual limit of 4 MiB, and small enough to cross a slow link within the timeout.
const LARGEST_BATCH: i64 = 1 << 20;
/// More than a digest and its framing take in a message.
const ENTRY_OVERHEAD: i64 = 128;
const CHUNK: usize = 64 << 10;
const PARALLEL_TRANSFERS: usize = 8;
/// The server chooses the size of the chunks that it sends.
pub const LARGEST_RESPONSE: usize = 64 << 20;

/// Moves blobs to and from the server.
pub struct Storage<'link> {
    /// It also has the action cache.
    pub server: &'link Server<'link>,
    batch_limit: i64,
    blob_limit: i64,
    transfers: Semaphore,
    pub uploaded_bytes: Cell<i64>,
    pub downloaded_bytes: Cell<i64>,
}

impl<'link> Storage<'link> {
    pub fn new(server: &'link Server<'link>, capabilities: &CacheCapabilities) -> Self {
        let limit = |stated: i64| if stated > 0 { stated } else { i64::MAX };
        Self {
            server,
            batch_limit: limit(capabilities.max_batch_total_size_bytes).min(LARGEST_BATCH),
            blob_limit: limit(capabilities.max_cas_blob_size_bytes),
            transfers: Semaphore::new(PARALLEL_TRANSFERS),
            uploaded_bytes: Cell::new(0),
            downloaded_bytes: Cell::new(0),
        }
    }

    fn client(&self) -> ContentAddressableStorageClient<Channel> {
        ContentAddressableStorageClient::new(self.server.channel())
    }

    fn instance(&self) -> String {
        self.server.options.instance.clone()
    }

    fn resource_name(&self, kind: &str, digest: &Digest) -> String {
        let instance = self.instance();
        let separator = if instance.is_empty() { "" } else { "/" };
        format!(
            "{instance}{separator}{kind}/{}/{}",
            digest.hash, digest.size_bytes
        )
    }

    fn fits_a_batch(&self, digest: &Digest) -> bool {
        digest.size_bytes <= self.batch_limit - ENTRY_OVERHEAD
    }

    /// Uploads those of the blobs that the server lacks.
    pub async fn upload_missing(&self, blobs: impl Iterator<Item = &Blob>) -> Result<()> {
        let blobs = distinct(blobs);
        let mut missing = HashSet::new();
        for group in batches(&blobs, self.batch_limit, |_| ENTRY_OVERHEAD) {
            let ask = async || {
                let request = self.server.request(reapi::FindMissingBlobsRequest {
                    instance_name: self.instance(),
                    blob_digests: group.iter().map(|blob| blob.digest.clone()).collect(),
                    ..Default::default()
                });
                self.server
                    .answer(self.client().find_missing_blobs(request))
                    .await
            };
            let answer = self.server.retry(ask).await;
            let answer =
                answer.map_err(|status| self.server.failure("look for inputs", &status))?;
            missing.extend(answer.into_inner().missing_blob_digests);
        }
        self.upload(
            blobs
                .into_iter()
                .filter(|blob| missing.contains(&blob.digest)),
        )
        .await
    }

    /// Uploads the blobs, whatever the server claims to have.
    pub async fn upload(&self, blobs: impl Iterator<Item = &Blob>) -> Result<()> {
        let blobs = distinct(blobs);
        let largest = blobs
            .iter()
            .map(|blob| blob.digest.size_bytes)
            .max()
            .unwrap_or(0);
        ensure!(
            largest <= self.blob_limit,
            "an input has {largest} bytes, but the server stores at most {}: raise its limit",
            self.blob_limit
        );
        let cost = |blob: &&Blob| blob.digest.size_bytes + ENTRY_OVERHEAD;
        stream::iter(batches(&blobs, self.batch_limit, cost))
            .map(Ok)
            .try_for_each_concurrent(PARALLEL_TRANSFERS, |group| self.upload_group(group))
            .await
    }

    async fn upload_group(&self, group: &[&Blob]) -> Result<()> {
        let _permit = self.transfers.acquire().await?;
        let entries = group
            .iter()
            .map(|blob| Ok((&blob.digest, blob.contents()?)));
        let entries = entries.collect::<Result<Vec<_>>>()?;
        let send = async || match &entries[..] {
            [(digest, bytes)] if !self.fits_a_batch(digest) => {
                self.write_stream(digest, bytes.clone()).await
            }
            entries => self.write_batch(entries).await,
        };
        let sent = self.server.retry(send).await;
        sent.map_err(|status| self.server.failure("upload inputs", &status))?;
        let size: i64 = group.iter().map(|blob| blob.digest.size_bytes).sum();
        self.uploaded_bytes.update(|total| total + size);
        Ok(())
    }

    async fn write_batch(&self, entries: &[(&Digest, Arc<[u8]>)]) -> Result<(), Status> {
        let requests = entries
            .iter()
            .map(|(digest, bytes)| batch_update_blobs_request::Request {
                digest: Some((*digest).clone()),
                data: bytes.to_vec(),
                ..Default::default()
            });
        let request = self.server.request(reapi::BatchUpdateBlobsRequest {
            instance_name: self.instance(),
            requests: requests.collect(),
            ..Default::default()
        });
        let answer = self
            .server
            .answer(self.client().batch_update_blobs(request))
            .await?;
        let mut responses = answer.into_inner().responses.into_iter();
        responses.try_for_each(|response| check(response.status))
    }

    async fn write_stream(&self, digest: &Digest, bytes: Arc<[u8]>) -> Result<(), Status> {
        let mut name =
            self.resource_name(&format!("uploads/{}/blobs", uuid::Uuid::new_v4()), digest);
        let progress = Arc::new(AtomicBool::new(false));
        let sender_progress = progress.clone();
        let chunks = (0..bytes.len()).step_by(CHUNK).map(move |start| {
            sender_progress.store(true, Ordering::Relaxed);
            let end = bytes.len().min(start + CHUNK);
            WriteRequest {
                resource_name: std::mem::take(&mut name),
                write_offset: start as i64,
                finish_write: end == bytes.len(),
                data: bytes[start..end].to_vec(),
            }
        });
        let mut client = ByteStreamClient::new(self.server.channel());
        let mut call = std::pin::pin!(client.write(self.server.request(stream::iter(chunks))));
        // A large blob may take any time, so long as it keeps moving.
        let answer = loop {
            match tokio::time::timeout(self.server.options.timeout, &mut call).await {
                Ok(answer) => break answer?.into_inner(),
                Err(_) if progress.swap(false, Ordering::Relaxed) => {}
                Err(_) => return Err(self.server.silence()),
            }
        };
        if answer.committed_size != digest.size_bytes {
            let (kept, size) = (answer.committed_size, digest.size_bytes);
            return Err(Status::data_loss(format!(
                "the server kept {kept} of {size} bytes"
            )));
        }
        Ok(())
    }

    /// Fetches a blob and checks it against its digest. `inline` is a copy that the server may
    /// have sent unasked.
    pub async fn download(&self, digest: &Digest, inline: &[u8]) -> Result<Vec<u8>, Status> {
        if digest_of(inline) == *digest {
            return Ok(inline.to_vec());
        }
        let _permit = self.transfers.acquire().await;
        let fetch = async || {
            let bytes = if self.fits_a_batch(digest) {
                self.read_batch(digest).await?
            } else {
                self.read_stream(digest).await?
            };
            if digest_of(&bytes) != *digest {
                let problem = format!("the data does not match its digest {}", digest.hash);
                return Err(Status::data_loss(problem));
            }
            Ok(bytes)
        };
        let bytes = self.server.retry(fetch).await?;
        self.downloaded_bytes
            .update(|total| total + digest.size_bytes);
        Ok(bytes)
    }

    async fn read_batch(&self, digest: &Digest) -> Result<Vec<u8>, Status> {
        let request = self.server.request(reapi::BatchReadBlobsRequest {
            instance_name: self.instance(),
            digests: vec![digest.clone()],
            ..Default::default()
        });
        let answer = self
            .server
            .answer(self.client().batch_read_blobs(request))
            .await?;
        let response = answer.into_inner().responses.pop().unwrap_or_default();
        check(response.status)?;
        Ok(response.data)
    }

    async fn read_stream(&self, digest: &Digest) -> Result<Vec<u8>, Status> {
        let request = self.server.request(ReadRequest {
            resource_name: self.resource_name("blobs", digest),
            ..Default::default()
        });
        let mut client = ByteStreamClient::new(self.server.channel())
            .max_decoding_message_size(LARGEST_RESPONSE);
        let mut chunks = self.server.answer(client.read(request)).await?.into_inner();
        let mut bytes = Vec::new();
        while bytes.len() as i64 <= digest.size_bytes
            && let Some(chunk) = self.server.answer(chunks.message()).await?
        {
            bytes.extend(chunk.data);
        }
        Ok(bytes)
    }
}

/// Drops repeats, and the empty blob, which every server has.
fn distinct<'a>(blobs: impl Iterator<Item = &'a Blob>) -> Vec<&'a Blob> {
    let blobs = blobs.filter(|blob| blob.digest.size_bytes > 0);
    let by_size = blobs.map(|blob| ((blob.digest.size_bytes, &blob.digest.hash), blob));
    BTreeMap::from_iter(by_size).into_values().collect()
}

/// Cuts `items` into runs that cost at most `limit`. An item that costs more stands alone.
fn batches<T>(mut items: &[T], limit: i64, cost: impl Fn(&T) -> i64) -> impl Iterator<Item = &[T]> {
    std::iter::from_fn(move || {
        let mut total = 0;
        let fitting = items.iter().take_while(|item| {
            total += cost(item);
            total <= limit
        });
        items.split_off(..fitting.count().max(1))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::batches;

    proptest! {
        #![proptest_config(crate::tests::seeded())]

        #[test]
        fn batches_keep_every_item_and_the_limit(costs in prop::collection::vec(1..50i64, 0..40), limit in 1..100i64) {
            let groups = Vec::from_iter(batches(&costs, limit, |&cost| cost));
            prop_assert_eq!(&groups.concat(), &costs);
            prop_assert!(groups.iter().all(|group| group.len() == 1 || group.iter().sum::<i64>() <= limit));
        }
    }
}
