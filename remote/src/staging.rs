//! Writing a link's outputs so that all of them appear, or none.

use std::fs::Permissions;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::TempPath;

/// Writes a temporary file that can be renamed to `destination`.
pub fn stage(destination: &Path, bytes: &[u8]) -> Result<TempPath> {
    let write = || -> std::io::Result<TempPath> {
        let mut file = tempfile::Builder::new()
            .prefix(".ingot-remote-")
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(destination.parent().unwrap_or(destination))?;
        file.write_all(bytes)?;
        Ok(file.into_temp_path())
    };
    write().with_context(|| format!("cannot write {}", destination.display()))
}

/// Gives staged files their real names, and removes them all again if one cannot have it.
pub fn commit(files: Vec<(TempPath, &Path)>) -> Result<()> {
    let mut written = Vec::new();
    for (staged, path) in files {
        if let Err(failure) = staged.persist(path) {
            for path in written {
                // The first error is the one to report.
                let _ = std::fs::remove_file(path);
            }
            return Err(failure.error).with_context(|| format!("cannot write {}", path.display()));
        }
        written.push(path);
    }
    Ok(())
}
