//! Paths that no shell has expanded, as in `-Wl,OPTION=~/x` or a quoted environment variable.

use std::path::{Path, PathBuf};

/// Replaces a leading `~` component with the user's home directory.
///
/// ```
/// # use ingot_args::expand_home;
/// # use std::path::Path;
/// assert_eq!(expand_home("~/x"), std::env::home_dir().unwrap().join("x"));
/// assert_eq!(expand_home("./~/x"), Path::new("./~/x"));
/// ```
pub fn expand_home(path: impl AsRef<Path>) -> PathBuf {
    let path = path.as_ref();
    let expand = |rest| Some(std::env::home_dir()?.join(rest));
    let expanded = path.strip_prefix("~").ok().and_then(expand);
    expanded.unwrap_or_else(|| path.to_owned())
}
