//! `lto_module_*` and `lto_input_*`.

use std::ffi::{c_int, c_uint, c_void};
use std::fs::File;
use std::os::fd::BorrowedFd;
use std::{io, ptr};

use ingot_lto::{Error, Input, inspect, os};

use super::arguments::{Text, items};
use super::{count, guarded, item};
use crate::lto::abi::lto_symbol_attributes;
use crate::lto::c_string;
use crate::lto::module::{Module, read_input, unusable};

fn is_for_target(file: &[u8], prefix: &Text) -> bool {
    let triple = inspect::bitcode_within(file).and_then(inspect::triple_of);
    triple.is_some_and(|triple| triple.starts_with(prefix.bytes()))
}

#[unsafe(no_mangle)]
extern "C" fn lto_module_is_object_file(path: Text) -> bool {
    os::read_file(path.path()).is_ok_and(|file| inspect::bitcode_within(&file).is_some())
}

#[unsafe(no_mangle)]
extern "C" fn lto_module_is_object_file_for_target(path: Text, prefix: Text) -> bool {
    os::read_file(path.path()).is_ok_and(|file| is_for_target(&file, &prefix))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn lto_module_is_object_file_in_memory(memory: *const u8, length: usize) -> bool {
    // SAFETY: the header asks for that many bytes.
    inspect::bitcode_within(unsafe { items(memory, length) }).is_some()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn lto_module_is_object_file_in_memory_for_target(
    memory: *const u8,
    length: usize,
    prefix: Text,
) -> bool {
    // SAFETY: the header asks for that many bytes.
    is_for_target(unsafe { items(memory, length) }, &prefix)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn lto_module_has_objc_category(memory: *const u8, length: usize) -> bool {
    // SAFETY: the header asks for that many bytes.
    inspect::has_objc_category(unsafe { items(memory, length) })
}

#[unsafe(no_mangle)]
extern "C" fn lto_module_create(path: Text) -> Option<Box<Module>> {
    guarded(|| Module::read(path.name(), &os::read_file(path.path())?))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn lto_module_create_from_fd(
    descriptor: c_int,
    path: Text,
    size: usize,
) -> Option<Box<Module>> {
    // SAFETY: the same promise.
    unsafe { lto_module_create_from_fd_at_offset(descriptor, path, size, size, 0) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn lto_module_create_from_fd_at_offset(
    descriptor: c_int,
    path: Text,
    _file_size: usize,
    size: usize,
    offset: libc::off_t,
) -> Option<Box<Module>> {
    let read = || {
        if descriptor < 0 {
            return Err(io::Error::from_raw_os_error(libc::EBADF));
        }
        // SAFETY: the header asks for a descriptor that stays open during the call.
        let own = unsafe { BorrowedFd::borrow_raw(descriptor) }.try_clone_to_owned()?;
        os::read_open_file(&File::from(own))
    };
    guarded(|| {
        let file = read().map_err(Error::io("read file", path.path()))?;
        let member = u64::try_from(offset)
            .ok()
            .and_then(|offset| file.slice(offset, size as u64));
        let too_short = || {
            unusable(
                path.name(),
                format!("it has no {size} bytes at offset {offset}; build it again"),
            )
        };
        Module::read(path.name(), &member.ok_or_else(too_short)?)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn lto_module_create_from_memory_with_path(
    memory: *const u8,
    length: usize,
    path: Text,
) -> Option<Box<Module>> {
    // SAFETY: the header asks for that many bytes.
    guarded(|| Module::read(path.name(), unsafe { items(memory, length) }))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn lto_module_create_from_memory(
    memory: *const u8,
    length: usize,
) -> Option<Box<Module>> {
    // SAFETY: the same promise.
    unsafe { lto_module_create_from_memory_with_path(memory, length, Text::lend(None)) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn lto_module_create_in_local_context(
    memory: *const u8,
    length: usize,
    path: Text,
) -> Option<Box<Module>> {
    // SAFETY: the same promise.
    unsafe { lto_module_create_from_memory_with_path(memory, length, path) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn lto_module_create_in_codegen_context(
    memory: *const u8,
    length: usize,
    path: Text,
    _generator: *mut c_void,
) -> Option<Box<Module>> {
    // SAFETY: the same promise.
    unsafe { lto_module_create_from_memory_with_path(memory, length, path) }
}

#[unsafe(no_mangle)]
extern "C" fn lto_module_dispose(module: Option<Box<Module>>) {
    drop(module);
}

#[unsafe(no_mangle)]
extern "C" fn lto_module_get_target_triple(module: &Module) -> Text {
    Text::lend(Some(module.triple()))
}

#[unsafe(no_mangle)]
extern "C" fn lto_module_set_target_triple(module: &mut Module, triple: Text) {
    module.source.triple = Some(c_string(triple.bytes()));
}

#[unsafe(no_mangle)]
extern "C" fn lto_module_get_num_symbols(module: &Module) -> c_uint {
    count(&module.symbols)
}

#[unsafe(no_mangle)]
extern "C" fn lto_module_get_symbol_name(module: &Module, index: c_uint) -> Text {
    Text::lend(item(&module.symbols, index as usize).map(|(name, _)| name.as_c_str()))
}

#[unsafe(no_mangle)]
extern "C" fn lto_module_get_symbol_attribute(
    module: &Module,
    index: c_uint,
) -> lto_symbol_attributes {
    item(&module.symbols, index as usize).map_or(0, |(_, attributes)| *attributes)
}

#[unsafe(no_mangle)]
extern "C" fn lto_module_get_num_asm_undef_symbols(module: &Module) -> c_uint {
    count(&module.undefined_in_asm)
}

#[unsafe(no_mangle)]
extern "C" fn lto_module_get_asm_undef_symbol_name(module: &Module, index: c_uint) -> Text {
    Text::lend(item(&module.undefined_in_asm, index as usize).map(|name| name.as_c_str()))
}

#[unsafe(no_mangle)]
extern "C" fn lto_module_get_linkeropts(module: &Module) -> Text {
    // Clients do not expect null.
    Text::lend(guarded(|| module.linker_options()).or(Some(c"")))
}

#[unsafe(no_mangle)]
extern "C" fn lto_module_get_macho_cputype(
    module: &Module,
    kind: &mut c_uint,
    subtype: &mut c_uint,
) -> bool {
    guarded(|| module.macho_cpu().map(|cpu| (*kind, *subtype) = cpu)).is_none()
}

#[unsafe(no_mangle)]
extern "C" fn lto_module_has_ctor_dtor(module: &Module) -> bool {
    module.has_constructors
}

#[unsafe(no_mangle)]
extern "C" fn lto_module_is_thinlto(module: &Module) -> bool {
    module.source.input.is_thin()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn lto_input_create(
    memory: *const u8,
    length: usize,
    path: Text,
) -> Option<Box<Input>> {
    // SAFETY: the header asks for that many bytes.
    guarded(|| read_input(path.name(), unsafe { items(memory, length) })).map(Box::new)
}

#[unsafe(no_mangle)]
extern "C" fn lto_input_dispose(input: Option<Box<Input>>) {
    drop(input);
}

#[unsafe(no_mangle)]
extern "C" fn lto_input_get_num_dependent_libraries(input: &Input) -> c_uint {
    count(&input.dependent_libraries())
}

#[unsafe(no_mangle)]
extern "C" fn lto_input_get_dependent_library(
    input: &Input,
    index: usize,
    size: &mut usize,
) -> *const u8 {
    let name = item(&input.dependent_libraries(), index).copied();
    *size = name.map_or(0, <[u8]>::len);
    name.map_or(ptr::null(), <[u8]>::as_ptr)
}
