//! The gRPC methods of the mock server.

use bazel_remote_apis::build::bazel::remote::execution::v2::*;
use bazel_remote_apis::google::bytestream::*;
use bazel_remote_apis::google::longrunning::{Operation, operation};
use bazel_remote_apis::google::{protobuf, rpc};
use futures_util::stream;
use prost::Message;
use tonic::{Code, Request, Response, Status, Streaming};

use crate::farm::{BATCH_LIMIT, Services, strikes};

type Answer<T> = Result<Response<T>, Status>;
type Items<T> = stream::Iter<std::vec::IntoIter<Result<T, Status>>>;

fn items<T>(items: Vec<Result<T, Status>>) -> Answer<Items<T>> {
    Ok(Response::new(stream::iter(items)))
}

fn unused<T>() -> Answer<T> {
    Err(Status::unimplemented(
        "a distributor has no use for this method",
    ))
}

fn within_limit(size: usize) -> Result<(), Status> {
    (size <= BATCH_LIMIT)
        .then_some(())
        .ok_or(Status::invalid_argument("batch too large"))
}

fn digest_in(resource_name: &str) -> Digest {
    let (_, digest) = resource_name.split_once("blobs/").unwrap();
    let (hash, size) = digest.split_once('/').unwrap();
    Digest {
        hash: hash.into(),
        size_bytes: size.parse().unwrap(),
    }
}

#[tonic::async_trait]
impl capabilities_server::Capabilities for Services {
    async fn get_capabilities(
        &self,
        request: Request<GetCapabilitiesRequest>,
    ) -> Answer<ServerCapabilities> {
        let request = self.admit("capabilities", request).await?;
        self.state().instances.push(request.instance_name);
        let sha256 = digest_function::Value::Sha256.into();
        Ok(Response::new(ServerCapabilities {
            cache_capabilities: (!self.is_execution_only).then(|| CacheCapabilities {
                digest_functions: vec![sha256],
                max_batch_total_size_bytes: BATCH_LIMIT as i64,
                ..Default::default()
            }),
            execution_capabilities: Some(ExecutionCapabilities {
                digest_function: sha256,
                exec_enabled: !self.state().cache_only,
                ..Default::default()
            }),
            ..Default::default()
        }))
    }
}

#[tonic::async_trait]
impl action_cache_server::ActionCache for Services {
    async fn get_action_result(
        &self,
        request: Request<GetActionResultRequest>,
    ) -> Answer<ActionResult> {
        let request = self.admit("look up", request).await?;
        self.state().instances.push(request.instance_name);
        let result = self
            .state()
            .results
            .get(&request.action_digest.unwrap())
            .cloned();
        result
            .map(Response::new)
            .ok_or(Status::not_found("no result"))
    }

    async fn update_action_result(
        &self,
        _: Request<UpdateActionResultRequest>,
    ) -> Answer<ActionResult> {
        unused()
    }
}

impl Services {
    fn updates(&self, name: String) -> Answer<Items<Operation>> {
        let mut state = self.state();
        let value = state.operations[&name].encode_to_vec();
        let response = protobuf::Any {
            value,
            ..Default::default()
        };
        let running = Operation {
            name,
            ..Default::default()
        };
        if strikes(&mut state.cut_streams) {
            return items(vec![Ok(running)]);
        }
        let result = Some(operation::Result::Response(response));
        items(vec![
            Ok(running.clone()),
            Ok(Operation {
                done: true,
                result,
                ..running
            }),
        ])
    }
}

#[tonic::async_trait]
impl execution_server::Execution for Services {
    type ExecuteStream = Items<Operation>;
    type WaitExecutionStream = Items<Operation>;

    async fn execute(&self, request: Request<ExecuteRequest>) -> Answer<Items<Operation>> {
        let request = self.admit("execute", request).await?;
        let response = self.state().execute(&request);
        let name = request.action_digest.unwrap().hash;
        self.state().instances.push(request.instance_name);
        self.state().operations.insert(name.clone(), response);
        self.updates(name)
    }

    async fn wait_execution(
        &self,
        request: Request<WaitExecutionRequest>,
    ) -> Answer<Items<Operation>> {
        self.updates(self.admit("wait", request).await?.name)
    }
}

#[tonic::async_trait]
impl content_addressable_storage_server::ContentAddressableStorage for Services {
    type GetTreeStream = Items<GetTreeResponse>;
    type GetChunkMappingStream = Items<GetChunkMappingResponse>;

    async fn find_missing_blobs(
        &self,
        request: Request<FindMissingBlobsRequest>,
    ) -> Answer<FindMissingBlobsResponse> {
        let request = self.admit("find missing", request).await?;
        within_limit(request.encoded_len())?;
        self.state().instances.push(request.instance_name);
        let mut missing_blob_digests = request.blob_digests;
        missing_blob_digests.retain(|digest| !self.state().blobs.contains_key(digest));
        Ok(Response::new(FindMissingBlobsResponse {
            missing_blob_digests,
        }))
    }

    async fn batch_update_blobs(
        &self,
        request: Request<BatchUpdateBlobsRequest>,
    ) -> Answer<BatchUpdateBlobsResponse> {
        let request = self.admit("batch write", request).await?;
        within_limit(request.encoded_len())?;
        self.state().instances.push(request.instance_name);
        let responses = request.requests.into_iter().map(|entry| {
            assert_eq!(Some(self.state().store(entry.data)), entry.digest);
            batch_update_blobs_response::Response {
                digest: entry.digest,
                status: None,
            }
        });
        Ok(Response::new(BatchUpdateBlobsResponse {
            responses: responses.collect(),
        }))
    }

    async fn batch_read_blobs(
        &self,
        request: Request<BatchReadBlobsRequest>,
    ) -> Answer<BatchReadBlobsResponse> {
        let request = self.admit("batch read", request).await?;
        within_limit(
            request
                .digests
                .iter()
                .map(|digest| digest.size_bytes as usize)
                .sum(),
        )?;
        self.state().instances.push(request.instance_name);
        let responses = request.digests.into_iter().map(|digest| {
            let data = self.state().read(&digest);
            let code = if data.is_some() {
                Code::Ok
            } else {
                Code::NotFound
            };
            batch_read_blobs_response::Response {
                digest: Some(digest),
                data: data.unwrap_or_default(),
                status: Some(rpc::Status {
                    code: code.into(),
                    ..Default::default()
                }),
                ..Default::default()
            }
        });
        Ok(Response::new(BatchReadBlobsResponse {
            responses: responses.collect(),
        }))
    }

    async fn get_tree(&self, _: Request<GetTreeRequest>) -> Answer<Self::GetTreeStream> {
        unused()
    }

    async fn split_blob(&self, _: Request<SplitBlobRequest>) -> Answer<SplitBlobResponse> {
        unused()
    }

    async fn splice_blob(&self, _: Request<SpliceBlobRequest>) -> Answer<SpliceBlobResponse> {
        unused()
    }

    async fn get_chunk_mapping(
        &self,
        _: Request<GetChunkMappingRequest>,
    ) -> Answer<Self::GetChunkMappingStream> {
        unused()
    }

    async fn register_chunk_mapping(
        &self,
        _: Request<Streaming<RegisterChunkMappingRequest>>,
    ) -> Answer<RegisterChunkMappingResponse> {
        unused()
    }
}

#[tonic::async_trait]
impl byte_stream_server::ByteStream for Services {
    type ReadStream = Items<ReadResponse>;

    async fn read(&self, request: Request<ReadRequest>) -> Answer<Self::ReadStream> {
        let name = self.admit("stream read", request).await?.resource_name;
        self.state()
            .instances
            .push(name.split_once("/blobs/").unwrap_or_default().0.into());
        let bytes = self
            .state()
            .read(&digest_in(&name))
            .ok_or(Status::not_found("no blob"))?;
        items(
            bytes
                .chunks(10_000)
                .map(|chunk| Ok(ReadResponse { data: chunk.into() }))
                .collect(),
        )
    }

    async fn write(&self, request: Request<Streaming<WriteRequest>>) -> Answer<WriteResponse> {
        let mut chunks = self.admit("stream write", request).await?;
        let mut chunk = chunks.message().await?.unwrap();
        let name = chunk.resource_name.clone();
        self.state()
            .instances
            .push(name.split_once("/uploads/").unwrap_or_default().0.into());
        let mut bytes = Vec::new();
        loop {
            assert_eq!(chunk.write_offset, bytes.len() as i64);
            bytes.extend(chunk.data);
            if chunk.finish_write {
                break;
            }
            chunk = chunks.message().await?.unwrap();
        }
        let digest = self.state().store(bytes);
        assert_eq!(digest, digest_in(&name));
        Ok(Response::new(WriteResponse {
            committed_size: digest.size_bytes,
        }))
    }

    async fn query_write_status(
        &self,
        _: Request<QueryWriteStatusRequest>,
    ) -> Answer<QueryWriteStatusResponse> {
        unused()
    }
}
