//! Putting objects where the linker can open them.

use std::path::{Path, PathBuf};
use std::{env, fs};

use ingot_lto::{Error, Object, Result, numbered_path, os};
use tempfile::TempDir;

const DIRECTORY_PREFIX: &str = "ingot-";

/// Writes the objects to files that the user asked to keep, or leaves none.
pub fn keep(objects: &[Object], stem: &Path) -> Result<Vec<PathBuf>> {
    let mut paths: Vec<PathBuf> = Vec::new();
    for object in objects {
        let path = numbered_path(stem, object.task);
        if let Err(error) = os::write_file(&path, &object.code) {
            let written = paths.iter().filter(|path| path.is_file());
            written.for_each(|path| _ = fs::remove_file(path));
            return Err(error);
        }
        paths.push(path);
    }
    Ok(paths)
}

/// The path that [`stage`] gives to the object `name`, with a placeholder for its random part.
pub fn predict_path(name: &Path) -> PathBuf {
    env::temp_dir()
        .join(format!("{DIRECTORY_PREFIX}XXXXXX"))
        .join(name)
}

/// Writes each object under its relative name in a temporary directory. Returns that directory,
/// which deletes itself when dropped, and the paths.
///
/// A link without LTO needs no `TMPDIR`, so the directory of `output` serves if that is unusable.
pub fn stage(objects: &[(&Path, &Object)], output: &Path) -> Result<(TempDir, Vec<PathBuf>)> {
    stage_in(objects, &env::temp_dir())
        .or_else(|error| stage_in(objects, &output.with_file_name(".")).or(Err(error)))
}

fn stage_in(objects: &[(&Path, &Object)], parent: &Path) -> Result<(TempDir, Vec<PathBuf>)> {
    let directory = TempDir::with_prefix_in(DIRECTORY_PREFIX, parent)
        .map_err(Error::io("create a directory in", parent))?;
    os::crash::delete_on_crash(directory.path());
    let mut paths = Vec::new();
    for (name, object) in objects {
        let mut path = directory.path().join(name);
        // Inputs may share a name, and one module may become several objects.
        if path.exists() || path.ancestors().any(Path::is_file) {
            path = directory
                .path()
                .join(format!("task.{}", object.task))
                .join(name);
        }
        let missing: Vec<_> = path.ancestors().take_while(|path| !path.exists()).collect();
        missing
            .iter()
            .rev()
            .for_each(|path| os::crash::delete_on_crash(path));
        if let Some(parent) = missing.get(1) {
            fs::create_dir_all(parent).map_err(Error::io("create directory", parent))?;
        }
        os::write_file(&path, &object.code)?;
        paths.push(path);
    }
    Ok((directory, paths))
}
