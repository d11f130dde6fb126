//! The connection to the server, and what it offers.

use std::cell::Cell;
use std::error::Error;

use anyhow::{Context, Result, anyhow, ensure};
use prost::Message;
use tonic::metadata::{MetadataMap, MetadataValue};
use tonic::transport::Channel;
use tonic::{Code, Request, Status};

use crate::endpoint::endpoint;
use crate::headers::Headers;
use crate::options::Options;
use crate::reapi::capabilities_client::CapabilitiesClient;
use crate::reapi::{self, CacheCapabilities, ServerCapabilities, digest_function};
use crate::retry::Retries;

/// Servers commonly allow 100 streams on a connection, and a running job holds one.
const JOBS_PER_CONNECTION: u16 = 50;

/// A Remote Execution API server.
pub struct Server<'link> {
    pub options: &'link Options,
    pub address: &'link str,
    channels: Vec<Channel>,
    turn: Cell<usize>,
    metadata: MetadataMap,
}

impl<'link> Server<'link> {
    /// Checks the options. The first request makes the connection.
    pub fn new(address: &'link str, options: &'link Options, headers: &Headers) -> Result<Self> {
        let endpoint = endpoint(address, options)?;
        let connections = options.jobs.div_ceil(JOBS_PER_CONNECTION);
        let description = reapi::RequestMetadata {
            tool_details: Some(reapi::ToolDetails {
                tool_name: env!("CARGO_PKG_NAME").into(),
                tool_version: env!("CARGO_PKG_VERSION").into(),
            }),
            tool_invocation_id: uuid::Uuid::new_v4().to_string(),
            ..Default::default()
        };
        let mut metadata = headers.metadata.clone();
        metadata.insert_bin(
            "build.bazel.remote.execution.v2.requestmetadata-bin",
            MetadataValue::from_bytes(&description.encode_to_vec()),
        );
        Ok(Self {
            options,
            address,
            channels: (0..connections).map(|_| endpoint.connect_lazy()).collect(),
            turn: Cell::new(0),
            metadata,
        })
    }

    pub fn channel(&self) -> Channel {
        self.turn.set((self.turn.get() + 1) % self.channels.len());
        self.channels[self.turn.get()].clone()
    }

    pub fn request<T>(&self, message: T) -> Request<T> {
        Request::from_parts(self.metadata.clone(), Default::default(), message)
    }

    /// Waits for an answer for as long as the server may be silent.
    pub async fn answer<T>(
        &self,
        call: impl Future<Output = Result<T, Status>>,
    ) -> Result<T, Status> {
        let answer = tokio::time::timeout(self.options.timeout, call).await;
        answer.unwrap_or_else(|_| Err(self.silence()))
    }

    pub fn silence(&self) -> Status {
        Status::deadline_exceeded(format!("no answer within {:?}", self.options.timeout))
    }

    /// Repeats `attempt` while it fails for a reason that may pass.
    pub async fn retry<T>(
        &self,
        attempt: impl AsyncFn() -> Result<T, Status>,
    ) -> Result<T, Status> {
        let mut retries = Retries::new(self.options);
        loop {
            match attempt().await {
                Err(status) if retries.wait_after(&status).await => {}
                outcome => return outcome,
            }
        }
    }

    /// Describes a request that has failed for good.
    pub fn failure(&self, task: &str, status: &Status) -> anyhow::Error {
        let root = std::iter::successors(status.source(), |&error| error.source()).last();
        let cause = root
            .map(ToString::to_string)
            .filter(|cause| !status.message().contains(cause));
        let cause = cause.map(|cause| format!(": {cause}")).unwrap_or_default();
        let remedy = match status.code() {
            Code::Unauthenticated | Code::PermissionDenied => {
                "check the headers and the instance name"
            }
            Code::DeadlineExceeded => "check the server, or raise --timeout",
            Code::Unavailable | Code::Unknown | Code::Cancelled => {
                "check that the server is running, and the address and TLS options"
            }
            Code::ResourceExhausted => {
                "the server is busy; lower --jobs, or raise --retries or --job-timeout"
            }
            Code::InvalidArgument => {
                "see the server's log; if it refuses the timeout, lower --action-timeout"
            }
            _ => "see the server's log",
        };
        let (address, code, message) = (self.address, status.code(), status.message());
        anyhow!("cannot {task} at {address}: {message}{cause} ({code:?}); {remedy}")
    }

    async fn capabilities(&self) -> Result<ServerCapabilities> {
        let ask = async || {
            let request = self.request(reapi::GetCapabilitiesRequest {
                instance_name: self.options.instance.clone(),
            });
            let mut client = CapabilitiesClient::new(self.channel());
            Ok(self
                .answer(client.get_capabilities(request))
                .await?
                .into_inner())
        };
        self.retry(ask)
            .await
            .map_err(|status| self.failure("reach the server", &status))
    }

    /// Makes sure that this server can run our actions and that `storage` can hold their files, and
    /// returns the limits of `storage`.
    pub async fn negotiate(&self, storage: &Self) -> Result<CacheCapabilities> {
        let capabilities = self.fetch_supported_capabilities().await?;
        let execution = capabilities.execution_capabilities.unwrap_or_default();
        ensure!(
            execution.exec_enabled,
            "{} does not offer remote execution: check the address and --instance",
            self.address
        );
        let cache = if storage.address == self.address {
            capabilities.cache_capabilities
        } else {
            storage
                .fetch_supported_capabilities()
                .await?
                .cache_capabilities
        };
        let cache = cache.with_context(|| {
            let address = storage.address;
            format!("{address} offers no storage: name the server that does with --cache-address")
        })?;
        let execution_digests = [
            &execution.digest_functions[..],
            &[execution.digest_function],
        ]
        .concat();
        for (server, digests) in [
            (self, &execution_digests),
            (storage, &cache.digest_functions),
        ] {
            ensure!(
                digests.contains(&digest_function::Value::Sha256.into()),
                "{} does not accept SHA-256 digests: enable them on the server",
                server.address
            );
        }
        Ok(cache)
    }

    async fn fetch_supported_capabilities(&self) -> Result<ServerCapabilities> {
        let (capabilities, address) = (self.capabilities().await?, self.address);
        let oldest = capabilities
            .deprecated_api_version
            .as_ref()
            .or(capabilities.low_api_version.as_ref());
        ensure!(
            oldest.is_none_or(|version| version.major <= 2)
                && capabilities
                    .high_api_version
                    .as_ref()
                    .is_none_or(|version| (version.major, version.minor) >= (2, 1)),
            "{address} serves no API version from 2.1 to 2.x: use a server that does"
        );
        Ok(capabilities)
    }

    /// Returns when the server stops answering. A running job's stream may rightly be silent, and
    /// gRPC servers hang up on clients that send frequent HTTP/2 pings, so this asks a real question.
    pub async fn lost(&self) -> anyhow::Error {
        loop {
            tokio::time::sleep(self.options.timeout).await;
            if let Err(error) = self.capabilities().await {
                return error;
            }
        }
    }
}
