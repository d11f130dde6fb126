//! An in-process server on loopback that checks the API's rules and can be told to misbehave.
//! Its one "compiler" copies the file in its first argument to every output.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use bazel_remote_apis::build::bazel::remote::execution::v2::*;
use bazel_remote_apis::google::bytestream::byte_stream_server::ByteStreamServer;
use bazel_remote_apis::google::rpc;
use prost::Message;
use sha2::{Digest as _, Sha256};
use tokio::runtime::Runtime;
use tonic::metadata::MetadataMap;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Server, ServerTlsConfig};
use tonic::{Code, Request, Status};
use tonic_types::{ErrorDetails, StatusExt};

pub const BATCH_LIMIT: usize = 1000;

/// What the server holds and has seen, and the faults that it is to show.
#[derive(Default)]
pub struct State {
    pub blobs: HashMap<Digest, Vec<u8>>,
    pub results: HashMap<Digest, ActionResult>,
    pub operations: HashMap<String, ExecuteResponse>,
    pub calls: Vec<(&'static str, MetadataMap)>,
    pub instances: Vec<String>,
    pub actions: Vec<Action>,

    /// The next call of each named method fails with the code.
    pub failures: Vec<(&'static str, Code)>,
    /// The details of those failures.
    pub failure_details: ErrorDetails,
    /// The status of the next executions, which arrives inside the operation's response.
    pub execution_failures: Vec<Status>,
    /// A call of this method is never answered.
    pub stall: Option<&'static str>,
    /// After a call of this method, nothing is answered.
    pub freeze: Option<&'static str>,
    pub corrupt_reads: usize,
    pub evict_inputs: usize,
    pub evict_outputs: usize,
    pub cut_streams: usize,
    pub empty_objects: usize,
    pub cache_only: bool,
    /// Jobs whose input is this text fail.
    pub poison: Option<&'static str>,
}

#[derive(Clone, Default)]
pub struct Services {
    state: Arc<Mutex<State>>,
    pub is_execution_only: bool,
}

/// A running server.
pub struct Farm {
    pub address: String,
    pub services: Services,
    _runtime: Runtime,
}

impl Farm {
    pub fn start() -> Self {
        Self::serve("grpc", Server::builder(), Services::default())
    }

    pub fn start_with_tls(config: ServerTlsConfig) -> Self {
        Self::serve(
            "grpcs",
            Server::builder().tls_config(config).unwrap(),
            Services::default(),
        )
    }

    /// A second endpoint, whose workers use this one's storage but which serves only execution.
    pub fn start_execution_endpoint(&self) -> Self {
        let services = Services {
            is_execution_only: true,
            ..self.services.clone()
        };
        Self::serve("grpc", Server::builder(), services)
    }

    fn serve(scheme: &str, mut server: Server, services: Services) -> Self {
        let runtime = Runtime::new().unwrap();
        let _inside = runtime.enter();
        let incoming = TcpIncoming::bind("127.0.0.1:0".parse().unwrap()).unwrap();
        let address = format!("{scheme}://{}", incoming.local_addr().unwrap());
        let router = server
            .add_service(capabilities_server::CapabilitiesServer::new(
                services.clone(),
            ))
            .add_service(action_cache_server::ActionCacheServer::new(
                services.clone(),
            ))
            .add_service(execution_server::ExecutionServer::new(services.clone()))
            .add_service(ByteStreamServer::new(services.clone()))
            .add_service(
                content_addressable_storage_server::ContentAddressableStorageServer::new(
                    services.clone(),
                ),
            );
        runtime.spawn(router.serve_with_incoming(incoming.with_nodelay(Some(true))));
        Self {
            address,
            services,
            _runtime: runtime,
        }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.services.state()
    }

    pub fn calls(&self, method: &str) -> usize {
        self.state()
            .calls
            .iter()
            .filter(|(name, _)| *name == method)
            .count()
    }
}

impl Services {
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// Records a call and applies the faults that are not particular to its method.
    pub async fn admit<T>(&self, method: &'static str, request: Request<T>) -> Result<T, Status> {
        let (metadata, _, message) = request.into_parts();
        if self.is_execution_only && !["capabilities", "execute", "wait"].contains(&method) {
            return Err(Status::permission_denied("this endpoint has no storage"));
        }
        {
            let mut state = self.state();
            state.calls.push((method, metadata.clone()));
            if let Some(place) = state.failures.iter().position(|(name, _)| *name == method) {
                let credentials = metadata
                    .get("authorization")
                    .map(|value| value.to_str().unwrap());
                let token = credentials.and_then(|text| text.split(' ').next_back());
                let text = format!("planned fault for {credentials:?} with token {token:?}");
                let code = state.failures.remove(place).1;
                return Err(Status::with_error_details(
                    code,
                    text,
                    state.failure_details.clone(),
                ));
            }
            let frozen = state
                .calls
                .iter()
                .any(|(name, _)| state.freeze == Some(name));
            if !frozen && state.stall != Some(method) {
                return Ok(message);
            }
        }
        std::future::pending().await
    }
}

/// Uses up one of a number of planned faults.
pub fn strikes(remaining: &mut usize) -> bool {
    remaining
        .checked_sub(1)
        .map(|rest| *remaining = rest)
        .is_some()
}

impl State {
    pub fn store(&mut self, bytes: Vec<u8>) -> Digest {
        let digest = Digest {
            hash: hex::encode(Sha256::digest(&bytes)),
            size_bytes: bytes.len() as i64,
        };
        self.blobs.insert(digest.clone(), bytes);
        digest
    }

    pub fn read(&mut self, digest: &Digest) -> Option<Vec<u8>> {
        let mut bytes = self.blobs.get(digest)?.clone();
        if strikes(&mut self.corrupt_reads) {
            bytes[0] ^= 1;
        }
        Some(bytes)
    }

    fn message<M: Message + Default>(&self, digest: &Option<Digest>) -> Option<M> {
        Some(M::decode(&self.blobs.get(digest.as_ref()?)?[..]).unwrap())
    }

    pub fn execute(&mut self, request: &ExecuteRequest) -> ExecuteResponse {
        let digest = request.action_digest.clone().unwrap();
        if let Some(status) = self.execution_failures.pop() {
            return ExecuteResponse {
                status: Some(rpc::Status::decode(status.details()).unwrap()),
                ..Default::default()
            };
        }
        if strikes(&mut self.evict_inputs) {
            self.blobs.clear();
        }
        let cached = self
            .results
            .get(&digest)
            .filter(|_| !request.skip_cache_lookup)
            .cloned();
        let cached_result = cached.is_some();
        let result = cached.or_else(|| self.compile(&request.action_digest));
        self.results
            .extend(result.clone().map(|result| (digest, result)));
        if strikes(&mut self.evict_outputs) {
            self.blobs.clear();
        }
        let status = result.is_none().then(|| rpc::Status {
            code: Code::FailedPrecondition.into(),
            message: "missing blobs".into(),
            details: Vec::new(),
        });
        ExecuteResponse {
            result,
            cached_result,
            status,
            ..Default::default()
        }
    }

    fn compile(&mut self, digest: &Option<Digest>) -> Option<ActionResult> {
        let action: Action = self.message(digest)?;
        let command: Command = self.message(&action.command_digest)?;
        let root: Directory = self.message(&action.input_root_digest)?;
        assert!(root.files.is_sorted_by_key(|file| &file.name));
        assert!(command.output_paths.is_sorted());
        let input = root
            .files
            .iter()
            .find(|file| file.name == command.arguments[1])
            .unwrap();
        let bytes = self.blobs.get(input.digest.as_ref()?)?.clone();
        self.actions.push(action);
        if self
            .poison
            .is_some_and(|poison| bytes.ends_with(poison.as_bytes()))
        {
            let message = format!("{}: error: poisoned", input.name);
            let stderr_digest = Some(self.store(message.into()));
            return Some(ActionResult {
                exit_code: 3,
                stderr_digest,
                ..Default::default()
            });
        }
        let mut object = [b"object of ", &bytes[..]].concat();
        if strikes(&mut self.empty_objects) {
            object.clear();
        }
        let digest = Some(self.store(object));
        let output = |path| OutputFile {
            path,
            digest: digest.clone(),
            ..Default::default()
        };
        let output_files = command.output_paths.into_iter().map(output).collect();
        Some(ActionResult {
            output_files,
            ..Default::default()
        })
    }
}
