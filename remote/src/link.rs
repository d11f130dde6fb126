//! The course of one link: look up, upload, run, and only then write the outputs.

use std::cmp::Reverse;
use std::path::Path;

use anyhow::{Context, Result};
use futures_util::{StreamExt, TryStreamExt, stream};
use serde::Serialize;

use crate::action::{Action, ActionBuilder};
use crate::execution::{Executor, Finished};
use crate::headers::Headers;
use crate::manifest::Manifest;
use crate::options::Options;
use crate::report::report;
use crate::server::Server;
use crate::staging::{commit, stage};
use crate::storage::Storage;

#[derive(Serialize)]
struct Stats {
    jobs: usize,
    executed: usize,
    cache_hits: usize,
    uploaded_bytes: i64,
    downloaded_bytes: i64,
}

/// Produces every output of the job file, or none.
pub async fn distribute(options: &Options, headers: &Headers) -> Result<()> {
    let server = Server::new(&options.address, options, headers)?;
    let cache_server = options.cache_address.as_ref();
    let cache_server = cache_server
        .map(|address| Server::new(address, options, headers))
        .transpose()?;
    let cache_server = cache_server.as_ref().unwrap_or(&server);
    let manifest = Manifest::read(&options.manifest)?;
    let mut builder = ActionBuilder::new(&manifest.common, options).await?;
    let mut actions = Vec::new();
    for job in &manifest.jobs {
        actions.push(builder.build(job)?);
        // Hashing a large link takes a while, and a signal should not have to wait for it.
        tokio::task::yield_now().await;
    }
    // The longest jobs should start first; the first blob is the job's module.
    actions.sort_by_key(|action| Reverse(action.blobs[0].digest.size_bytes));

    let storage = Storage::new(cache_server, &server.negotiate(cache_server).await?);
    let executor = Executor {
        server: &server,
        storage: &storage,
    };
    let finished = tokio::select! {
        finished = finish_all(&executor, &actions) => finished?,
        error = server.lost() => return Err(error),
    };

    let cache_hits = finished.iter().filter(|(_, result)| result.cached).count();
    let stats = Stats {
        jobs: actions.len(),
        executed: actions.len() - cache_hits,
        cache_hits,
        uploaded_bytes: storage.uploaded_bytes.get(),
        downloaded_bytes: storage.downloaded_bytes.get(),
    };
    let mut files = Vec::new();
    for (action, result) in finished {
        if options.verbose {
            let source = if result.cached {
                "cache hit"
            } else {
                "executed"
            };
            let (hash, size) = (&action.digest.hash, action.digest.size_bytes);
            report(
                &format!("{}: {source} (action {hash}/{size})", action.name()),
                headers,
            );
        }
        if !result.log.is_empty() {
            report(&format!("{}:\n{}", action.name(), result.log), headers);
        }
        files.extend(
            result
                .outputs
                .into_iter()
                .zip(action.job.outputs.iter().map(Path::new)),
        );
    }
    if let Some(path) = &options.stats {
        let text = serde_json::to_string(&stats)? + "\n";
        files.push((stage(path, text.as_bytes())?, path));
    }
    commit(files)
}

async fn finish_all<'a>(
    executor: &Executor<'_>,
    actions: &'a [Action<'a>],
) -> Result<Vec<(&'a Action<'a>, Finished)>> {
    let width = executor.server.options.jobs.into();
    let mut finished = Vec::new();
    let mut misses = Vec::new();
    for (action, hit) in for_each(actions, width, |action| executor.look_up(action)).await? {
        match hit {
            Some(result) => finished.push((action, result)),
            None => misses.push(action),
        }
    }
    // One upload for all jobs, because most modules are inputs of several.
    let blobs = misses.iter().flat_map(|action| &action.blobs);
    executor.storage.upload_missing(blobs).await?;
    finished.extend(for_each(misses, width, |action| executor.run(action)).await?);
    finished.sort_by_key(|(action, _)| action.name());
    Ok(finished)
}

/// Applies `step` to `width` actions at a time, and stops at the first failure.
async fn for_each<'a, T, Step: Future<Output = Result<T>>>(
    actions: impl IntoIterator<Item = &'a Action<'a>>,
    width: usize,
    step: impl Fn(&'a Action<'a>) -> Step,
) -> Result<Vec<(&'a Action<'a>, T)>> {
    let step = &step;
    stream::iter(actions)
        .map(|action| async move {
            let outcome = step(action).await;
            Ok((
                action,
                outcome.with_context(|| format!("the job for {}", action.name()))?,
            ))
        })
        .buffer_unordered(width)
        .try_collect()
        .await
}
