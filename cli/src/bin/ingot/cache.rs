//! `ingot cache`.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use ingot_engines::Request;

use crate::engine;

/// Measure, prune or empty a cache. Files that are not cache entries are left alone
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print the number of entries and their size
    Stats(Folder),
    /// Delete the entries that have been unused longest, until the cache meets a policy
    Prune {
        #[command(flatten)]
        folder: Folder,
        /// As for cache-policy=, such as prune_after=24h:cache_size_bytes=2g
        #[arg(long)]
        policy: Option<OsString>,
    },
    /// Delete every entry
    Clear(Folder),
}

#[derive(clap::Args)]
struct Folder {
    /// The cache's folder
    #[arg(env = "INGOT_CACHE_DIR", hide_env_values = true)]
    folder: PathBuf,
}

pub fn run(args: Args) -> Result<()> {
    let arguments = match args.action {
        Action::Stats(cache) => vec!["stats".into(), cache.folder.into()],
        Action::Prune { folder, policy } => {
            vec![
                "prune".into(),
                folder.folder.into(),
                policy.unwrap_or_default(),
            ]
        }
        Action::Clear(cache) => vec!["clear".into(), cache.folder.into()],
    };
    engine::run_subcommand(Request::default(), "cache", arguments)
}
