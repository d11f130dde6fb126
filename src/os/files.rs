//! Reading and writing whole files.

use std::ffi::{CString, OsStr};
use std::fs::{self, File};
use std::io::{self, Write};
use std::mem::MaybeUninit;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use memmap2::Mmap;

use crate::{Bytes, Error, Result};

/// Smaller files are copied, which is faster.
const LEAST_MAPPED_BYTES: u64 = 16 << 10;
/// Half of the mappings that Linux allows a process by default. The linker needs its own.
const MOST_MAPPINGS: usize = 1 << 15;

/// The contents of the file at `path`.
pub fn read_file(path: &Path) -> Result<Bytes> {
    File::open(path)
        .and_then(|file| read_open_file(&file))
        .map_err(Error::io("read file", path))
}

/// The contents of an open file. Its position does not move.
pub fn read_open_file(file: &File) -> io::Result<Bytes> {
    let size = file.metadata()?.len();
    static MAPPINGS: AtomicUsize = AtomicUsize::new(0);
    if size >= LEAST_MAPPED_BYTES && MAPPINGS.fetch_add(1, Ordering::Relaxed) < MOST_MAPPINGS {
        // SAFETY: like every linker, we rely on inputs not changing during the link.
        return unsafe { Mmap::map(file) }.map(Bytes::new);
    }
    let mut bytes = vec![0; size as usize];
    file.read_exact_at(&mut bytes, 0)?;
    Ok(bytes.into())
}

/// Writes a whole file, or leaves none.
pub fn write_file(path: &Path, contents: &[u8]) -> Result<()> {
    let mut file = File::create(path).map_err(Error::io("open file", path))?;
    file.write_all(contents).map_err(|error| {
        if file.metadata().is_ok_and(|metadata| metadata.is_file()) {
            let _ = fs::remove_file(path);
        }
        Error::io("write file", path)(error)
    })
}

/// Sets the file's times to now. Unlike setting an explicit time, this needs only write permission,
/// not ownership. A failure is ignored.
pub fn touch_file(file: &File) {
    // SAFETY: the descriptor is open, and a null pointer stands for the current time.
    unsafe { libc::futimens(file.as_raw_fd(), std::ptr::null()) };
}

/// The path with more text at the end of its name.
pub fn with_suffix(path: &Path, suffix: impl AsRef<OsStr>) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

pub fn create_parent(path: &Path) -> Result<()> {
    path.parent().map_or(Ok(()), |folder| {
        fs::create_dir_all(folder).map_err(Error::io("create folder", folder))
    })
}

/// The bytes that the file system of `folder` has left.
pub fn free_space(folder: &Path) -> Option<u64> {
    let folder = CString::new(folder.as_os_str().as_bytes()).ok()?;
    let mut status = MaybeUninit::uninit();
    // SAFETY: the status is read only if the call has filled it.
    let status = unsafe {
        (libc::statvfs(folder.as_ptr(), status.as_mut_ptr()) == 0).then(|| status.assume_init())
    }?;
    Some(status.f_bavail.saturating_mul(status.f_frsize))
}
