//! An LLVM context, with the diagnostics raised in it.

use std::cell::RefCell;
use std::ffi::{c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use inkwell::llvm_sys::LLVMDiagnosticSeverity;
use inkwell::llvm_sys::core::LLVMContextSetDiscardValueNames;
use inkwell::llvm_sys::prelude::LLVMContextRef;

use super::glue::{check, create, lend, view};
use super::{Result, ffi};
use crate::diagnostic::{Diagnostic, Severity};

/// One context, which stays on the thread that made it.
pub struct Context {
    inner: inkwell::context::Context,
    diagnostics: RefCell<Vec<Diagnostic>>,
}

impl Context {
    pub fn new(keep_value_names: bool) -> Rc<Self> {
        super::process::initialize();
        let inner = inkwell::context::Context::create();
        let context = Rc::new(Self {
            inner,
            diagnostics: RefCell::default(),
        });
        let state = Rc::as_ptr(&context).cast_mut().cast();
        // SAFETY: the state is the owner of the context, so it outlives every call of the handler.
        unsafe {
            LLVMContextSetDiscardValueNames(context.raw(), (!keep_value_names).into());
            ffi::ingot_context_configure(context.raw(), Some(record), state);
        }
        context
    }

    pub(super) fn raw(&self) -> LLVMContextRef {
        self.inner.raw()
    }

    pub(super) fn report(&self, severity: Severity, message: String) {
        self.diagnostics
            .borrow_mut()
            .push(Diagnostic { severity, message });
    }

    pub fn take_diagnostics(&self) -> Vec<Diagnostic> {
        self.diagnostics.take()
    }
}

unsafe extern "C" fn record(state: *mut c_void, severity: c_int, text: ffi::IngotStr) {
    const ERROR: c_int = LLVMDiagnosticSeverity::LLVMDSError as c_int;
    const WARNING: c_int = LLVMDiagnosticSeverity::LLVMDSWarning as c_int;
    let severity = match severity {
        ERROR => Severity::Error,
        WARNING => Severity::Warning,
        _ => Severity::Note,
    };
    // SAFETY: `Context::new` registered this state, and the text is valid during the call.
    let (context, text) = unsafe { (&*state.cast::<Context>(), view(text)) };
    context.report(
        severity,
        String::from_utf8_lossy(text).trim_end().to_owned(),
    );
}

/// Where optimisation remarks go, and which ones.
#[derive(Clone, Debug)]
pub struct Remarks {
    /// The file of regular LTO. Other tasks add an ending to it.
    pub file: Option<PathBuf>,
    /// A regular expression over pass names. Empty selects all.
    pub passes: String,
    /// `yaml` or `bitstream`. Empty means YAML.
    pub format: String,
    /// Whether to add profile counts.
    pub with_hotness: bool,
    /// The least count of a remark that is kept. `None` takes it from the profile.
    pub hotness_threshold: Option<u64>,
}

impl Default for Remarks {
    fn default() -> Self {
        Self {
            file: None,
            passes: String::new(),
            format: String::new(),
            with_hotness: false,
            hotness_threshold: Some(0),
        }
    }
}

/// The file that a context's optimisation remarks stream to.
pub struct RemarkFile {
    raw: *mut ffi::IngotRemarks,
    _context: Rc<Context>,
}

impl RemarkFile {
    /// With an empty path nothing is written, but the hotness settings still apply to `-pass-remarks`.
    pub fn open(context: &Rc<Context>, file: &Path, remarks: &Remarks) -> Result<Self> {
        let options = ffi::IngotRemarkOptions {
            file: lend(file.as_os_str().as_bytes()),
            passes: lend(&remarks.passes),
            format: lend(&remarks.format),
            with_hotness: remarks.with_hotness,
            has_threshold: remarks.hotness_threshold.is_some(),
            threshold: remarks.hotness_threshold.unwrap_or(0),
        };
        // SAFETY: the strings outlive the call, and the result keeps the context alive.
        let raw = create(|out| unsafe { ffi::ingot_remarks_open(context.raw(), &options, out) })?;
        Ok(Self {
            raw,
            _context: context.clone(),
        })
    }

    pub fn close(&mut self) -> Result<()> {
        let raw = std::mem::take(&mut self.raw);
        if raw.is_null() {
            return Ok(());
        }
        // SAFETY: the handle is ours and is closed once.
        check(unsafe { ffi::ingot_remarks_close(raw) })
    }
}

impl Drop for RemarkFile {
    fn drop(&mut self) {
        // Only a task that has already failed gets here with the file open.
        let _ = self.close();
    }
}

/// One file of remarks in the bitstream format, with those of all `files`.
pub fn link_bitstream_remarks(files: &[crate::Bytes]) -> Result<Vec<u8>> {
    let files: Vec<_> = files.iter().map(|file| lend(&**file)).collect();
    let mut linked = Vec::<u8>::new();
    // SAFETY: the files outlive the call, and the sink takes bytes.
    check(unsafe {
        ffi::ingot_remarks_link(files.as_ptr(), files.len(), super::glue::sink(&mut linked))
    })?;
    Ok(linked)
}
