//! Facts about this process and the libraries in it.

use std::ffi::{CString, OsString, c_int, c_void};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::thread::JoinHandleExt;
use std::path::PathBuf;
use std::slice;
use std::thread::JoinHandle;
use std::time::Duration;

use object::NativeEndian;
use object::elf::{ELF_NOTE_GNU, FileHeader64, NT_GNU_BUILD_ID};
use object::read::elf::NoteIterator;

/// The most memory that the process has held, in bytes.
pub fn peak_memory() -> u64 {
    let mut usage = MaybeUninit::zeroed();
    // SAFETY: the structure is plain numbers, so it is valid whether or not the call fills it.
    let usage = unsafe {
        libc::getrusage(libc::RUSAGE_SELF, usage.as_mut_ptr());
        usage.assume_init()
    };
    usage.ru_maxrss.unsigned_abs() << 10
}

/// The CPU time that a thread has used, or zero once it has ended.
pub fn read_thread_cpu_time(thread: &JoinHandle<()>) -> Duration {
    let (mut clock, mut time) = (0, MaybeUninit::zeroed());
    // SAFETY: the handle keeps the thread's ID valid, and a zeroed `timespec` is valid.
    let time = unsafe {
        if libc::pthread_getcpuclockid(thread.as_pthread_t(), &raw mut clock) == 0 {
            libc::clock_gettime(clock, time.as_mut_ptr());
        }
        time.assume_init()
    };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// The build ID of the executable or library whose code is at `address`.
pub fn build_id(address: usize) -> Option<Vec<u8>> {
    struct Search {
        address: u64,
        found: Option<Vec<u8>>,
    }
    unsafe extern "C" fn visit(
        library: *mut libc::dl_phdr_info,
        _: usize,
        search: *mut c_void,
    ) -> c_int {
        // SAFETY: the loader describes a loaded library, and `search` is the structure below.
        let (library, search) = unsafe { (&*library, &mut *search.cast::<Search>()) };
        // SAFETY: the loader gives the number of headers.
        let segments =
            unsafe { slice::from_raw_parts(library.dlpi_phdr, library.dlpi_phnum.into()) };
        let start = |segment: &libc::Elf64_Phdr| library.dlpi_addr.wrapping_add(segment.p_vaddr);
        if !segments.iter().any(|segment| {
            segment.p_type == libc::PT_LOAD
                && search.address.wrapping_sub(start(segment)) < segment.p_memsz
        }) {
            return 0;
        }
        search.found = segments
            .iter()
            .filter(|segment| segment.p_type == libc::PT_NOTE)
            .find_map(|segment| {
                // SAFETY: notes lie within a loaded, read-only segment.
                let bytes = unsafe {
                    slice::from_raw_parts(start(segment) as *const u8, segment.p_memsz as usize)
                };
                let notes = NoteIterator::<FileHeader64<NativeEndian>>::new(
                    NativeEndian,
                    segment.p_align,
                    bytes,
                )
                .ok()?;
                let id = notes.map_while(Result::ok).find(|note| {
                    note.name() == ELF_NOTE_GNU && note.n_type(NativeEndian) == NT_GNU_BUILD_ID
                });
                id.map(|note| note.desc().to_vec())
            });
        1
    }
    let mut search = Search {
        address: address as u64,
        found: None,
    };
    // SAFETY: the callback gets the search, which outlives the call.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut search).cast()) };
    search.found
}

/// The absolute path of the file that is mapped at `address`. If the file has since been deleted or
/// replaced, the kernel appends " (deleted)", so the path never names another file.
pub fn find_mapped_file(address: usize) -> Option<PathBuf> {
    let maps = BufReader::new(File::open("/proc/self/maps").ok()?);
    maps.split(b'\n').map_while(Result::ok).find_map(|line| {
        // START-END PERMISSIONS OFFSET DEVICE INODE PATH
        let mut fields = line.splitn(6, |&byte| byte == b' ');
        let (start, end) = str::from_utf8(fields.next()?).ok()?.split_once('-')?;
        let [start, end] = [start, end].map(|bound| usize::from_str_radix(bound, 16).ok());
        (start?..end?).contains(&address).then_some(())?;
        Some(OsString::from_vec(fields.nth(4)?.trim_ascii_start().to_vec()).into())
    })
}

/// Lets libraries that are loaded later use the symbols of the one at `address`.
///
/// A linker loads its plugin privately, but a pass plugin expects to find LLVM in the process.
pub fn expose_library_at(address: usize) {
    if let Some(path) = ingot_engines::get_library_path(address)
        && let Ok(name) = CString::new(path.into_os_string().into_vec())
    {
        let flags = libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_GLOBAL;
        // SAFETY: takes a terminated name, and nothing new is loaded.
        unsafe { libc::dlopen(name.as_ptr(), flags) };
    }
}

/// Ends the process now, with C's streams flushed. No destructor runs, so tasks may still be
/// inside LLVM.
pub fn exit(status: i32) -> ! {
    // SAFETY: flushes all of C's streams, and runs nothing else.
    unsafe {
        libc::fflush(std::ptr::null_mut());
        libc::_exit(status)
    }
}
