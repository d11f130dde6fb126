//! `lto_codegen_*`.
//!
//! A client's handler may throw. So it is called last, outside the guard against panics, and the
//! functions that can reach it let the client's own exception pass.

use std::ffi::{OsStr, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::ptr;

use ingot_lto::{Diagnostic, Observer, Result, Severity};

use super::arguments::{Text, words};
use super::{print, set_error};
use crate::lto::abi::{self, lto_codegen_model, lto_debug_model, lto_diagnostic_handler_t};
use crate::lto::module::Module;
use crate::lto::regular::Generator;
use crate::lto::{attempt, c_string};

#[derive(Default)]
struct Handle {
    generator: Generator,
    handler: Option<(lto_diagnostic_handler_t, *mut c_void)>,
}

impl Handle {
    /// Does one step, and tells the client what came up.
    fn step<'a, T>(
        &'a mut self,
        work: impl FnOnce(&'a mut Generator, &mut dyn Observer) -> Result<T>,
    ) -> Option<T> {
        let mut diagnostics = Vec::new();
        let mut collect = |found: &Diagnostic| diagnostics.push(found.clone());
        let outcome = attempt(|| work(&mut self.generator, &mut collect)).inspect_err(set_error);
        let Some((handler, context)) = self.handler else {
            diagnostics.iter().for_each(print);
            return outcome.ok();
        };
        diagnostics.extend(outcome.as_ref().err().map(|error| Diagnostic {
            severity: Severity::Error,
            message: error.to_string(),
        }));
        for diagnostic in diagnostics {
            let severity = match diagnostic.severity {
                Severity::Error => abi::LTO_DS_ERROR,
                Severity::Warning => abi::LTO_DS_WARNING,
                Severity::Note => abi::LTO_DS_REMARK,
            };
            // SAFETY: the client registered the handler with this context.
            unsafe { handler(severity, c_string(diagnostic.message).as_ptr(), context) };
        }
        outcome.ok()
    }
}

fn lend_object(object: Option<&[u8]>, length: &mut usize) -> *const u8 {
    *length = object.map_or(0, <[u8]>::len);
    object.map_or(ptr::null(), <[u8]>::as_ptr)
}

#[unsafe(no_mangle)]
extern "C" fn lto_codegen_create() -> Box<Handle> {
    Box::default()
}

#[unsafe(no_mangle)]
extern "C" fn lto_codegen_create_in_local_context() -> Box<Handle> {
    Box::default()
}

#[unsafe(no_mangle)]
extern "C" fn lto_codegen_dispose(handle: Option<Box<Handle>>) {
    drop(handle);
}

#[unsafe(no_mangle)]
extern "C" fn lto_codegen_set_diagnostic_handler(
    handle: &mut Handle,
    handler: Option<lto_diagnostic_handler_t>,
    context: *mut c_void,
) {
    handle.handler = handler.map(|handler| (handler, context));
}

#[unsafe(no_mangle)]
extern "C-unwind" fn lto_codegen_add_module(handle: &mut Handle, module: &Module) -> bool {
    handle
        .step(|generator, _| generator.change().add(module.source.clone()))
        .is_none()
}

#[unsafe(no_mangle)]
extern "C-unwind" fn lto_codegen_set_module(handle: &mut Handle, module: Box<Module>) {
    handle.step(|generator, _| generator.replace_modules(module.source));
}

/// The modules' own debug info decides.
#[unsafe(no_mangle)]
extern "C" fn lto_codegen_set_debug_model(_: &mut Handle, _: lto_debug_model) -> bool {
    false
}

/// No assembler is run.
#[unsafe(no_mangle)]
extern "C" fn lto_codegen_set_assembler_path(_: &mut Handle, _: Text) {}

/// No assembler is run.
#[unsafe(no_mangle)]
extern "C" fn lto_codegen_set_assembler_args(_: &mut Handle, _: *const Text, _: c_int) {}

#[unsafe(no_mangle)]
extern "C-unwind" fn lto_codegen_set_pic_model(
    handle: &mut Handle,
    model: lto_codegen_model,
) -> bool {
    handle
        .step(|generator, _| generator.change().target.set_pic_model(model))
        .is_none()
}

#[unsafe(no_mangle)]
extern "C" fn lto_codegen_set_cpu(handle: &mut Handle, cpu: Text) {
    handle.generator.change().target.cpu = cpu.string();
}

#[unsafe(no_mangle)]
extern "C" fn lto_codegen_add_must_preserve_symbol(handle: &mut Handle, name: Text) {
    handle
        .generator
        .change()
        .preserved
        .insert(name.bytes().into());
}

#[unsafe(no_mangle)]
extern "C" fn lto_codegen_set_should_internalize(handle: &mut Handle, should: bool) {
    handle.generator.change().preserves_all = !should;
}

#[unsafe(no_mangle)]
extern "C" fn lto_codegen_set_should_embed_uselists(handle: &mut Handle, should: bool) {
    handle.generator.embeds_use_lists = should;
}

#[unsafe(no_mangle)]
extern "C-unwind" fn lto_codegen_debug_options(handle: &mut Handle, options: Text) {
    let words = options
        .bytes()
        .split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty());
    let words = words.map(|word| OsStr::from_bytes(word).into()).collect();
    handle.step(|generator, _| generator.change().store_options(words));
}

#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn lto_codegen_debug_options_array(
    handle: &mut Handle,
    list: *const Text,
    number: c_int,
) {
    // SAFETY: the header asks for that many strings.
    let words = unsafe { words(list, number) };
    handle.step(|generator, _| generator.change().store_options(words));
}

#[unsafe(no_mangle)]
extern "C-unwind" fn lto_codegen_write_merged_modules(handle: &mut Handle, path: Text) -> bool {
    handle
        .step(|generator, observer| generator.write_merged(path.path(), observer))
        .is_none()
}

#[unsafe(no_mangle)]
extern "C-unwind" fn lto_codegen_optimize(handle: &mut Handle) -> bool {
    handle.step(Generator::optimize).is_none()
}

#[unsafe(no_mangle)]
extern "C-unwind" fn lto_codegen_compile_optimized(
    handle: &mut Handle,
    length: &mut usize,
) -> *const u8 {
    lend_object(handle.step(Generator::generate_code), length)
}

#[unsafe(no_mangle)]
extern "C-unwind" fn lto_codegen_compile(handle: &mut Handle, length: &mut usize) -> *const u8 {
    lend_object(handle.step(Generator::compile), length)
}

#[unsafe(no_mangle)]
extern "C-unwind" fn lto_codegen_compile_to_file(handle: &mut Handle, name: &mut Text) -> bool {
    let path = handle.step(Generator::compile_to_file);
    *name = Text::lend(path);
    path.is_none()
}
