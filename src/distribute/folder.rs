//! The folder of a link's job files. Its name is the same in every link, so that a farm's cache
//! hits, and it is ASCII, because LLVM garbles other module names when it writes an index.

use std::ffi::OsStr;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::{PoisonError, RwLock};

use crate::os::{scratch, write_file};
use crate::{Error, Result};

/// The lock file. It also marks the directory as one that Ingot created, and so may empty.
const LOCK: &str = ".ingot-jobs-lock";
const LONGEST_NAME: usize = 100;

pub struct Folder {
    path: String,
    keep: bool,
    /// Held until the folder is closed. Tasks of a failed link may still be writing by then.
    lock: RwLock<Option<File>>,
}

impl Folder {
    /// Reuses the directory that an earlier link left. If the name belongs to a running link or to
    /// anything that Ingot did not create, a number is appended.
    pub fn create(output: &Path, keep: bool) -> Result<Self> {
        let stem = stem(output);
        let (mut path, mut rivals) = (stem.clone(), 0);
        let lock = loop {
            match lock(path.as_ref()).map_err(Error::io("create folder", path.as_ref()))? {
                Some(lock) => break lock,
                None => rivals += 1,
            }
            path = format!("{stem}.{rivals}");
        };
        empty(path.as_ref()).map_err(Error::io("empty folder", path.as_ref()))?;
        if !keep {
            scratch::watch_folder(Some(path.as_ref()));
        }
        Ok(Self {
            path,
            keep,
            lock: RwLock::new(Some(lock)),
        })
    }

    pub fn path_of(&self, name: &str) -> String {
        format!("{}/{name}", self.path)
    }

    /// `path` is one that [`Self::path_of`] gave.
    pub fn write(&self, path: &str, contents: &[u8]) -> Result<()> {
        match &*self.lock.read().unwrap_or_else(PoisonError::into_inner) {
            Some(_) => write_file(path.as_ref(), contents),
            None => Err(Error::Link("the link has ended".into())),
        }
    }

    /// Deletes the folder, unless it is to be kept.
    pub fn close(&self) {
        let mut lock = self.lock.write().unwrap_or_else(PoisonError::into_inner);
        if lock.is_some() && !self.keep {
            let _ = empty(self.path.as_ref());
            scratch::watch_folder(None);
            let _ = fs::remove_file(self.path_of(LOCK));
            let _ = fs::remove_dir(&self.path);
        }
        *lock = None;
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        self.close();
    }
}

/// The last part of a path, in characters that mean nothing special to any tool.
pub fn plain_name(path: &OsStr) -> String {
    let name = Path::new(path).file_name().unwrap_or_default().as_bytes();
    let plain = |&byte: &u8| match byte {
        b'.' | b'-' => char::from(byte),
        _ if byte.is_ascii_alphanumeric() => char::from(byte),
        _ => '_',
    };
    name.iter().take(LONGEST_NAME).map(plain).collect()
}

/// Beside the output where that can be spelt in ASCII, and otherwise in the working directory.
fn stem(output: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let output = output.strip_prefix(here).unwrap_or(output);
    let is_device = output.exists() && !output.is_file();
    let parent = output.parent().and_then(Path::to_str);
    let parent = parent.filter(|parent| parent.is_ascii() && !is_device);
    let name = format!("{}.ingot-jobs", plain_name(output.as_os_str()));
    let path = Path::new(parent.unwrap_or_default()).join(name);
    let path = path.to_string_lossy();
    // A compiler would take these for an option or a response file.
    let guard = if path.starts_with(['-', '@']) {
        "./"
    } else {
        ""
    };
    format!("{guard}{path}")
}

/// `None` if another link holds the directory, or if Ingot did not create it.
fn lock(directory: &Path) -> io::Result<Option<File>> {
    let mut options = File::options();
    options.append(true);
    let file = match fs::create_dir(directory) {
        Ok(()) => options.create_new(true).open(directory.join(LOCK))?,
        Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error),
        Err(_) => match options.open(directory.join(LOCK)) {
            Ok(file) if !directory.is_symlink() => file,
            _ => return Ok(None),
        },
    };
    match file.try_lock() {
        Ok(()) => Ok((file.metadata()?.nlink() > 0).then_some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

fn empty(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            fs::remove_dir_all(entry.path())?;
        } else if entry.file_name() != LOCK {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn links_with_one_output_do_not_share_a_folder() {
        let root = tempfile::tempdir().unwrap();
        let create = |keep| Folder::create(&root.path().join("app"), keep).unwrap();
        let kept = create(true);
        let file = kept.path_of("file");
        kept.write(&file, b"").unwrap();
        assert_ne!(create(false).path, kept.path);
        drop(kept);
        assert!(Path::new(&file).exists());

        let again = create(false);
        assert_eq!(again.path_of("file"), file);
        assert!(!Path::new(&file).exists());
        drop(again);
        assert_eq!(root.path().read_dir().unwrap().count(), 0);
    }

    proptest! {
        #![proptest_config(crate::tests::seeded())]

        #[test]
        fn any_output_gets_a_folder_that_a_compiler_can_name(output in "([-@./a é]|.){0,12}") {
            let stem = stem(output.as_ref());
            prop_assert!(stem.is_ascii() && !stem.starts_with(['-', '@']), "{stem}");
            prop_assert!(stem.ends_with(".ingot-jobs"));
        }
    }
}
