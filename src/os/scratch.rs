//! A folder, and a child process that writes to it, which must not outlive an interrupt.

use std::ffi::{CString, c_char};
use std::mem::offset_of;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicI32, AtomicPtr, Ordering};
use std::{io, ptr};

/// How many times to wait 10 ms for the child to end, or to try to empty the folder.
const MAX_ATTEMPTS: usize = 200;

static FOLDER: AtomicPtr<c_char> = AtomicPtr::new(ptr::null_mut());
static CHILD: AtomicI32 = AtomicI32::new(0);

/// Names the one folder that is deleted with its files after a crash or an interrupt.
pub fn watch_folder(folder: Option<&Path>) {
    let path = folder.and_then(|folder| CString::new(folder.as_os_str().as_bytes()).ok());
    // The earlier name is leaked, since a handler may be reading it.
    let path = path.map_or(ptr::null_mut(), CString::into_raw);
    FOLDER.store(path, Ordering::Release);
}

/// Runs a program, which gets SIGTERM if this process crashes or is interrupted meanwhile.
pub fn run(command: &mut Command) -> io::Result<ExitStatus> {
    let mut child = command.spawn()?;
    CHILD.store(child.id().cast_signed(), Ordering::Release);
    let status = child.wait();
    CHILD.store(0, Ordering::Release);
    status
}

/// For a signal handler.
pub(super) fn clean_up() {
    let child = CHILD.swap(0, Ordering::AcqRel);
    let folder = FOLDER.swap(ptr::null_mut(), Ordering::AcqRel);
    // SAFETY: all of these calls are signal-safe, and the folder's name is never freed.
    unsafe {
        if child != 0 && libc::kill(child, libc::SIGTERM) == 0 {
            for _ in 0..MAX_ATTEMPTS {
                if libc::waitpid(child, ptr::null_mut(), libc::WNOHANG) != 0 {
                    break;
                }
                libc::poll(ptr::null_mut(), 0, 10);
            }
        }
        // Other threads may still be adding files.
        for _ in (0..MAX_ATTEMPTS).take_while(|_| !folder.is_null()) {
            let descriptor = libc::open(folder, libc::O_RDONLY | libc::O_DIRECTORY);
            if descriptor < 0 {
                break;
            }
            delete_files(descriptor);
            libc::close(descriptor);
            // From then on the name may belong to another process.
            if libc::rmdir(folder) == 0 {
                break;
            }
        }
    }
}

/// `readdir` would allocate, which a signal handler must not.
fn delete_files(folder: libc::c_int) {
    let mut buffer = [0u64; 256];
    let (entries, capacity) = (buffer.as_mut_ptr().cast::<c_char>(), size_of_val(&buffer));
    // SAFETY: the kernel fills `size` bytes with aligned entries, each with a terminated name.
    unsafe {
        while let size @ 1.. = libc::syscall(libc::SYS_getdents64, folder, entries, capacity) {
            let mut entry = entries;
            while entry < entries.add(size as usize) {
                libc::unlinkat(folder, entry.add(offset_of!(libc::dirent64, d_name)), 0);
                let length = entry.add(offset_of!(libc::dirent64, d_reclen));
                entry = entry.add(length.cast::<u16>().read().into());
            }
        }
    }
}
