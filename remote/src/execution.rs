//! Gets one action's outputs, from the action cache or by running it.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, bail};
use bazel_remote_apis::google::longrunning::operation;
use prost::Message;
use tempfile::TempPath;
use tonic::{Code, Status};
use tonic_types::StatusExt;

use crate::action::Action;
use crate::reapi::action_cache_client::ActionCacheClient;
use crate::reapi::execution_client::ExecutionClient;
use crate::reapi::{self, ActionResult, ExecuteResponse};
use crate::retry::{Retries, check, is_transient};
use crate::server::Server;
use crate::staging::stage;
use crate::storage::{LARGEST_RESPONSE, Storage};

/// A job that succeeded.
pub struct Finished {
    pub cached: bool,
    /// Temporary files beside the job's outputs, in the same order.
    pub outputs: Vec<TempPath>,
    /// What the compiler printed.
    pub log: String,
}

/// Runs actions on a server.
pub struct Executor<'link> {
    pub server: &'link Server<'link>,
    pub storage: &'link Storage<'link>,
}

impl Executor<'_> {
    /// Returns `None` unless the cache holds a success whose outputs still exist.
    pub async fn look_up(&self, action: &Action<'_>) -> Result<Option<Finished>> {
        let server = self.storage.server;
        let ask = async || {
            let request = server.request(reapi::GetActionResultRequest {
                instance_name: server.options.instance.clone(),
                action_digest: Some(action.digest.clone()),
                ..Default::default()
            });
            let mut client = ActionCacheClient::new(server.channel())
                .max_decoding_message_size(LARGEST_RESPONSE);
            server.answer(client.get_action_result(request)).await
        };
        match server.retry(ask).await.map(tonic::Response::into_inner) {
            Ok(result) if is_success(action, &result) => self.collect(action, &result, true).await,
            Ok(_) => Ok(None),
            Err(status) if matches!(status.code(), Code::NotFound | Code::Unimplemented) => {
                Ok(None)
            }
            Err(status) => Err(server.failure("read the action cache", &status)),
        }
    }

    /// Runs an action whose inputs have been uploaded.
    pub async fn run(&self, action: &Action<'_>) -> Result<Finished> {
        let limit = self.server.options.job_timeout;
        let Ok(outcome) = tokio::time::timeout(limit, self.run_with_retries(action)).await else {
            bail!(
                "{} did not finish it within {limit:?}; check the workers and --platform, or raise --job-timeout",
                self.server.options.address
            );
        };
        outcome
    }

    async fn run_with_retries(&self, action: &Action<'_>) -> Result<Finished> {
        let mut retries = Retries::new(self.server.options);
        let mut skip_cache = false;
        let mut operation = None;
        loop {
            let status = match self.follow(action, skip_cache, &mut operation).await {
                Err(status) => status,
                Ok(response) => {
                    operation = None;
                    let from_cache = response.cached_result && !skip_cache;
                    let result = response.result.unwrap_or_default();
                    match check(response.status) {
                        // Here the code means that the worker stopped the job, as it would again.
                        Err(status) if status.code() == Code::DeadlineExceeded => {
                            let log = self.log(action, &result).await;
                            bail!(
                                "it ran past the server's time limit: {}; raise --action-timeout\n{log}",
                                status.message()
                            );
                        }
                        Err(status) => status,
                        Ok(()) => {
                            skip_cache = true;
                            if is_success(action, &result) {
                                let finished =
                                    self.collect(action, &result, response.cached_result);
                                if let Some(finished) = finished.await? {
                                    return Ok(finished);
                                }
                            } else if !from_cache {
                                let log = self.log(action, &result).await;
                                bail!("{}\n{log}{}", complaint(action, &result), response.message);
                            }
                            // A stale cache entry is no fault of this run, so it costs no retry.
                            if from_cache {
                                continue;
                            }
                            Status::data_loss("the server lost the job's outputs")
                        }
                    }
                }
            };
            // The API reports evicted inputs as a failed precondition, and a forgotten operation
            // as not found.
            let start_over = matches!(status.code(), Code::FailedPrecondition | Code::NotFound);
            if !(retries.wait_after(&status).await || (start_over && retries.back_off().await)) {
                return Err(self.server.failure("run it", &status));
            }
            if start_over {
                operation = None;
                self.restore_inputs(action, &status).await?;
            }
        }
    }

    /// Uploads the blobs that `status` reports as missing. If it has no such detail, asks the server.
    async fn restore_inputs(&self, action: &Action<'_>, status: &Status) -> Result<()> {
        let Some(failure) = status.get_details_precondition_failure() else {
            return self.storage.upload_missing(action.blobs.iter()).await;
        };
        let violations = failure.violations.iter();
        let missing = violations.filter(|violation| violation.r#type == "MISSING");
        let subjects: HashSet<_> = missing.map(|violation| &violation.subject).collect();
        let blobs = action.blobs.iter().filter(|blob| {
            subjects.contains(&format!(
                "blobs/{}/{}",
                blob.digest.hash, blob.digest.size_bytes
            ))
        });
        self.storage.upload(blobs).await
    }

    /// Starts the action, or rejoins `operation` after a broken stream, and waits for its end.
    async fn follow(
        &self,
        action: &Action<'_>,
        skip_cache_lookup: bool,
        operation: &mut Option<String>,
    ) -> Result<ExecuteResponse, Status> {
        loop {
            let mut client = ExecutionClient::new(self.server.channel())
                .max_decoding_message_size(LARGEST_RESPONSE);
            // No timeout here: a server may send nothing, not even headers, until the job is done.
            let updates = match operation.clone() {
                Some(name) => {
                    let request = self.server.request(reapi::WaitExecutionRequest { name });
                    client.wait_execution(request).await
                }
                None => {
                    let request = self.server.request(reapi::ExecuteRequest {
                        instance_name: self.server.options.instance.clone(),
                        action_digest: Some(action.digest.clone()),
                        skip_cache_lookup,
                        ..Default::default()
                    });
                    client.execute(request).await
                }
            };
            let mut updates = updates?.into_inner();
            let mut alive = false;
            let end = loop {
                let update = match updates.message().await {
                    Ok(Some(update)) => update,
                    Ok(None) => break Status::unavailable("the server closed the job's stream"),
                    Err(status) => break status,
                };
                if update.done {
                    *operation = None;
                    return decode(update.result);
                }
                alive = !update.name.is_empty();
                *operation = alive.then_some(update.name);
            };
            // Proxies cut long streams again and again, which is no fault while the job lives.
            if !(alive
                && is_transient(&end)
                && Retries::new(self.server.options).wait_after(&end).await)
            {
                return Err(end);
            }
        }
    }

    /// Downloads the outputs, or returns `None` if the server no longer has one.
    async fn collect(
        &self,
        action: &Action<'_>,
        result: &ActionResult,
        cached: bool,
    ) -> Result<Option<Finished>> {
        let mut outputs = Vec::new();
        for path in &action.job.outputs {
            let (digest, inline) = output(action, result, path).context("an output is missing")?;
            let bytes = match self.storage.download(digest, inline).await {
                Ok(bytes) => bytes,
                Err(status) if status.code() == Code::NotFound => return Ok(None),
                Err(status) => {
                    return Err(self
                        .storage
                        .server
                        .failure(&format!("download {path}"), &status));
                }
            };
            outputs.push(stage(Path::new(path), &bytes)?);
        }
        let log = self.log(action, result).await;
        Ok(Some(Finished {
            cached,
            outputs,
            log,
        }))
    }

    async fn log(&self, action: &Action<'_>, result: &ActionResult) -> String {
        let mut log = Vec::new();
        for (digest, inline) in [
            (&result.stdout_digest, &result.stdout_raw),
            (&result.stderr_digest, &result.stderr_raw),
        ] {
            log.extend(match digest {
                Some(digest) if digest.size_bytes > 0 => self
                    .storage
                    .download(digest, inline)
                    .await
                    .unwrap_or_else(|status| {
                        format!(
                            "(cannot fetch the compiler's messages: {})\n",
                            status.message()
                        )
                        .into()
                    }),
                _ => inline.clone(),
            });
        }
        action.layout.restore_names(&String::from_utf8_lossy(&log))
    }
}

fn decode(result: Option<operation::Result>) -> Result<ExecuteResponse, Status> {
    let response = match result {
        Some(operation::Result::Response(response)) => {
            ExecuteResponse::decode(&response.value[..]).ok()
        }
        Some(operation::Result::Error(status)) => check(Some(status)).map(|()| None)?,
        None => None,
    };
    response.ok_or_else(|| Status::internal("the finished job has no readable result"))
}

/// An output's digest, and its contents if the server sent them along.
fn output<'a>(
    action: &Action,
    result: &'a ActionResult,
    path: &str,
) -> Option<(&'a reapi::Digest, &'a [u8])> {
    let path = action.layout.output_path(path);
    let file = result.output_files.iter().find(|file| file.path == path)?;
    Some((file.digest.as_ref()?, &file.contents))
}

/// clang exits with success after some backend errors, and leaves an empty object, which lld would
/// link without a word.
fn missing_output<'a>(action: &'a Action, result: &ActionResult) -> Option<&'a String> {
    let outputs = &action.job.outputs;
    outputs.iter().find(|&path| {
        output(action, result, path)
            .is_none_or(|(digest, _)| digest.size_bytes == 0 && *path == outputs[0])
    })
}

fn is_success(action: &Action, result: &ActionResult) -> bool {
    result.exit_code == 0 && missing_output(action, result).is_none()
}

fn complaint(action: &Action, result: &ActionResult) -> String {
    match missing_output(action, result) {
        Some(path) if result.exit_code == 0 => format!("the compiler did not write {path}"),
        _ => format!("the compiler exited with status {}", result.exit_code),
    }
}
