//! The linker, as the functions that it lends us. They may be called only from within a hook.
#![allow(unsafe_code)]

use std::borrow::Cow;
use std::ffi::{CStr, OsStr, OsString, c_char, c_int, c_void};
use std::fs::File;
use std::mem::ManuallyDrop;
use std::os::fd::FromRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr;

use ingot_lto::{Error, Result};

use super::abi::*;
use super::quirks::{Linker, Quirks};
use crate::boundary::c_string;

#[derive(Default)]
pub struct Host {
    pub quirks: Quirks,
    /// One of the `LDPO_` numbers.
    pub output_kind: c_int,
    pub output_name: PathBuf,
    pub options: Vec<OsString>,
    message: Option<ld_plugin_message>,
    register_claim_file: Option<ld_plugin_register_claim_file>,
    register_all_symbols_read: Option<ld_plugin_register_handler>,
    register_cleanup: Option<ld_plugin_register_handler>,
    add_symbols: Option<ld_plugin_add_symbols>,
    add_symbols_v2: Option<ld_plugin_add_symbols>,
    get_symbols_v2: Option<ld_plugin_get_symbols>,
    get_symbols_v3: Option<ld_plugin_get_symbols>,
    add_input_file: Option<ld_plugin_take_path>,
    set_extra_library_path: Option<ld_plugin_take_path>,
    release_input_file: Option<ld_plugin_release_input_file>,
}

/// A file, or an archive member, that the linker offers.
pub struct InputFile<'a> {
    /// For a member, the path of its archive.
    pub path: &'a Path,
    /// The linker's own descriptor.
    pub file: ManuallyDrop<File>,
    pub offset: u64,
    pub size: u64,
    handle: *mut c_void,
}

impl InputFile<'_> {
    /// # Safety
    /// The name and the descriptor must be valid for as long as the result is used.
    pub unsafe fn new(raw: &ld_plugin_input_file) -> InputFile<'_> {
        // SAFETY: the caller's promise. The file is never dropped, so it stays the linker's.
        let (path, file) = unsafe {
            (
                Path::new(text(raw.name)),
                ManuallyDrop::new(File::from_raw_fd(raw.fd)),
            )
        };
        InputFile {
            path,
            file,
            offset: raw.offset.unsigned_abs(),
            size: raw.filesize.unsigned_abs(),
            handle: raw.handle,
        }
    }
}

/// A symbol, as the linker is told about it.
pub struct Entry<'a> {
    pub name: Cow<'a, [u8]>,
    /// One of the `LDPK_` numbers.
    pub kind: u8,
    /// One of the `LDST_` numbers.
    pub symbol_type: u8,
    /// One of the `LDPV_` numbers.
    pub visibility: c_int,
    pub size: u64,
    pub comdat: Option<&'a [u8]>,
}

/// The symbols of a claimed file. Linkers keep pointers to them, so they are never freed.
#[derive(Clone, Copy)]
pub struct Table {
    handle: *mut c_void,
    symbols: &'static [ld_plugin_symbol],
}

impl Table {
    /// Each symbol's name, and whether it is a weak reference.
    pub fn list_symbols(&self) -> impl Iterator<Item = (&[u8], bool)> {
        self.symbols.iter().map(|symbol| {
            // SAFETY: `add_symbols` made the names, and they are never freed.
            let name = unsafe { text(symbol.name) }.as_bytes();
            (name, symbol.def_and_type.to_le_bytes()[0] == LDPK_WEAKUNDEF)
        })
    }
}

// SAFETY: the handle is only handed back, and the symbols are never changed.
unsafe impl Send for Table {}

/// # Safety
/// `pointer` must lead to a terminated string that is valid for `'a`.
unsafe fn text<'a>(pointer: *const c_char) -> &'a OsStr {
    // SAFETY: the caller's promise.
    OsStr::from_bytes(unsafe { CStr::from_ptr(pointer) }.to_bytes())
}

/// Returns the linker's name, if it gives one. Below API level 1, mold starts itself again to drop
/// the archive members that it does not need.
///
/// # Safety
/// `get_api_version` must be the linker's function, and `onload` must be running.
unsafe fn negotiate_api(get_api_version: ld_plugin_get_api_version) -> Option<&'static OsStr> {
    let (mut name, mut version) = (ptr::null(), ptr::null());
    // SAFETY: the caller's promise. The name stays null or becomes a string literal.
    unsafe {
        get_api_version(
            c"ingot".as_ptr(),
            c"".as_ptr(),
            LAPI_V0,
            LAPI_V1,
            &raw mut name,
            &raw mut version,
        );
        (!name.is_null()).then(|| text(name))
    }
}

fn require<F>(function: Option<F>, name: &str) -> Result<F> {
    function.ok_or_else(|| {
        Error::Link(format!(
            "this linker gives plugins no {name}; use gold, GNU ld or mold"
        ))
    })
}

fn check(status: ld_plugin_status, action: impl FnOnce() -> String) -> Result<()> {
    if status == LDPS_OK {
        Ok(())
    } else {
        Err(Error::Link(format!("the linker refused to {}", action())))
    }
}

impl Host {
    /// # Safety
    /// `entry` must be the start of a transfer vector.
    pub unsafe fn new(mut entry: *const ld_plugin_tv) -> Self {
        let (mut host, mut linker) = (Self::default(), Linker::Unknown);
        // SAFETY: the vector ends at a null tag, and each tag says which field of the union is set.
        unsafe {
            while (*entry).tv_tag != LDPT_NULL {
                let value = &(*entry).tv_u;
                match (*entry).tv_tag {
                    LDPT_GOLD_VERSION => linker = Linker::Gold,
                    LDPT_GNU_LD_VERSION => {
                        linker = Linker::GnuLd {
                            version: value.tv_val,
                        }
                    }
                    LDPT_LINKER_OUTPUT => host.output_kind = value.tv_val,
                    LDPT_OUTPUT_NAME => host.output_name = text(value.tv_string).into(),
                    LDPT_OPTION => host.options.push(text(value.tv_string).into()),
                    LDPT_MESSAGE => host.message = value.tv_message,
                    LDPT_REGISTER_CLAIM_FILE_HOOK => {
                        host.register_claim_file = value.tv_register_claim_file
                    }
                    LDPT_REGISTER_ALL_SYMBOLS_READ_HOOK => {
                        host.register_all_symbols_read = value.tv_register_handler
                    }
                    LDPT_REGISTER_CLEANUP_HOOK => host.register_cleanup = value.tv_register_handler,
                    LDPT_ADD_SYMBOLS => host.add_symbols = value.tv_add_symbols,
                    LDPT_ADD_SYMBOLS_V2 => host.add_symbols_v2 = value.tv_add_symbols,
                    LDPT_GET_SYMBOLS_V2 => host.get_symbols_v2 = value.tv_get_symbols,
                    LDPT_GET_SYMBOLS_V3 => host.get_symbols_v3 = value.tv_get_symbols,
                    LDPT_ADD_INPUT_FILE => host.add_input_file = value.tv_take_path,
                    LDPT_SET_EXTRA_LIBRARY_PATH => host.set_extra_library_path = value.tv_take_path,
                    LDPT_RELEASE_INPUT_FILE => {
                        host.release_input_file = value.tv_release_input_file
                    }
                    LDPT_GET_API_VERSION => {
                        let name = value
                            .tv_get_api_version
                            .and_then(|function| negotiate_api(function));
                        if name == Some("mold".as_ref()) {
                            linker = Linker::Mold;
                        }
                    }
                    _ => {}
                }
                entry = entry.add(1);
            }
        }
        Self {
            quirks: linker.quirks(),
            ..host
        }
    }

    /// False for `ar`, `nm` and `ranlib`.
    pub fn is_linker(&self) -> bool {
        self.register_all_symbols_read.is_some()
    }

    pub fn register(
        &self,
        claim_file: ld_plugin_claim_file_handler,
        all_symbols_read: ld_plugin_handler,
        cleanup: ld_plugin_handler,
    ) -> Result<()> {
        let action = || "register a hook".to_owned();
        // SAFETY: these are the linker's functions, called during `onload` with the types they take.
        unsafe {
            check(
                require(self.register_claim_file, "claim hook")?(claim_file),
                action,
            )?;
            self.register_all_symbols_read
                .map_or(Ok(()), |register| check(register(all_symbols_read), action))?;
            self.register_cleanup
                .map_or(Ok(()), |register| check(register(cleanup), action))
        }
    }

    fn say(&self, level: c_int, text: &str) {
        let text = format!("{text} [ingot]");
        match self.message {
            Some(message) => {
                // SAFETY: the format takes the one string. GNU ld has directives of its own.
                unsafe { message(level, c"%s".as_ptr(), c_string(text.as_bytes()).as_ptr()) };
            }
            None => eprintln!("{text}"),
        }
    }

    pub fn warn(&self, text: &str) {
        self.say(LDPL_WARNING, text);
    }

    /// Most linkers end the process in this call.
    pub fn fail(&self, text: &str) {
        self.say(LDPL_FATAL, text);
    }

    /// Reports the symbols of the file that is being claimed.
    pub fn add_symbols<'a>(
        &self,
        file: &InputFile,
        entries: impl Iterator<Item = Entry<'a>>,
    ) -> Result<Table> {
        let leak = |bytes: &[u8]| c_string(bytes).into_raw().cast_const();
        // To the first version of the call, the type's byte is part of the kind.
        let type_of = |entry: &Entry| {
            if self.add_symbols_v2.is_some() {
                entry.symbol_type
            } else {
                LDST_UNKNOWN
            }
        };
        let symbol = |entry: Entry<'a>| ld_plugin_symbol {
            name: leak(&entry.name),
            version: ptr::null(),
            def_and_type: u32::from(entry.kind) | u32::from(type_of(&entry)) << 8,
            visibility: entry.visibility,
            size: entry.size,
            comdat_key: entry.comdat.map_or(ptr::null(), leak),
            resolution: LDPR_UNKNOWN,
        };
        let symbols = &*entries.map(symbol).collect::<Vec<_>>().leak();
        let add = require(self.add_symbols_v2.or(self.add_symbols), "add_symbols")?;
        // SAFETY: the handle is that of the file being claimed, and the symbols live for ever.
        let status = unsafe { add(file.handle, symbols.len() as c_int, symbols.as_ptr()) };
        check(status, || {
            format!("take the symbols of {}", file.path.display())
        })?;
        Ok(Table {
            handle: file.handle,
            symbols,
        })
    }

    /// Lets the linker close the descriptor of the file that is being claimed.
    pub fn release_input_file(&self, file: InputFile) {
        if let Some(release) = self.release_input_file {
            // SAFETY: the handle is that of the file being claimed, which this call consumes.
            unsafe { release(file.handle) };
        }
    }

    /// One of the `LDPR_` numbers for each symbol, or `None` if the file was left out of the link.
    ///
    /// With `as_references`, the linker is asked as if no symbol were a definition.
    pub fn resolutions(&self, table: &Table, as_references: bool) -> Result<Option<Vec<c_int>>> {
        let mut symbols = table.symbols.to_vec();
        symbols
            .iter_mut()
            .filter(|_| as_references)
            .for_each(|symbol| symbol.def_and_type = LDPK_UNDEF.into());
        let get = require(self.get_symbols_v3.or(self.get_symbols_v2), "get_symbols")?;
        // SAFETY: the handle is that of a claimed file, and the array matches what was reported.
        let status = unsafe { get(table.handle, symbols.len() as c_int, symbols.as_mut_ptr()) };
        if status == LDPS_NO_SYMS {
            return Ok(None);
        }
        check(status, || "say how it resolved symbols".into())?;
        Ok(Some(
            symbols.iter().map(|symbol| symbol.resolution).collect(),
        ))
    }

    fn give_path(function: ld_plugin_take_path, path: &Path) -> Result<()> {
        // SAFETY: the string is never freed, since some linkers keep the pointer.
        let status = unsafe { function(c_string(path.as_os_str().as_bytes()).into_raw()) };
        check(status, || format!("take {}", path.display()))
    }

    pub fn add_input_file(&self, path: &Path) -> Result<()> {
        Self::give_path(require(self.add_input_file, "add_input_file")?, path)
    }

    pub fn set_extra_library_path(&self, folder: &Path) -> Result<()> {
        Self::give_path(
            require(self.set_extra_library_path, "set_extra_library_path")?,
            folder,
        )
    }
}
