//! `thinlto_*`.

use std::ffi::{c_int, c_uint};
use std::ptr;

use super::arguments::{Text, items};
use super::{count, guarded, item, print};
use crate::lto::abi::{LTOObjectBuffer, lto_codegen_model};
use crate::lto::cache::Limit;
use crate::lto::thin::Generator;

#[unsafe(no_mangle)]
extern "C" fn thinlto_create_codegen() -> Box<Generator> {
    Box::default()
}

#[unsafe(no_mangle)]
extern "C" fn thinlto_codegen_dispose(generator: Option<Box<Generator>>) {
    drop(generator);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn thinlto_codegen_add_module(
    generator: &mut Generator,
    identifier: Text,
    data: *const u8,
    length: c_int,
) {
    // SAFETY: the header asks for that many bytes.
    guarded(|| generator.add(identifier.name(), unsafe { items(data, length) }));
}

#[unsafe(no_mangle)]
unsafe extern "C" fn thinlto_codegen_add_must_preserve_symbol(
    generator: &mut Generator,
    name: *const u8,
    length: c_int,
) {
    // SAFETY: the header asks for that many bytes.
    generator
        .preserved
        .insert(unsafe { items(name, length) }.into());
}

#[unsafe(no_mangle)]
unsafe extern "C" fn thinlto_codegen_add_cross_referenced_symbol(
    generator: &mut Generator,
    name: *const u8,
    length: c_int,
) {
    // SAFETY: the same promise.
    unsafe { thinlto_codegen_add_must_preserve_symbol(generator, name, length) }
}

#[unsafe(no_mangle)]
extern "C" fn thinlto_codegen_process(generator: &mut Generator) {
    guarded(|| generator.process(&mut print));
}

#[unsafe(no_mangle)]
extern "C" fn thinlto_module_get_num_objects(generator: &Generator) -> c_uint {
    count(&generator.objects)
}

#[unsafe(no_mangle)]
extern "C" fn thinlto_module_get_object(generator: &Generator, index: c_uint) -> LTOObjectBuffer {
    let object = item(&generator.objects, index as usize);
    LTOObjectBuffer {
        Buffer: object.map_or(ptr::null(), Vec::as_ptr),
        Size: object.map_or(0, Vec::len),
    }
}

#[unsafe(no_mangle)]
extern "C" fn thinlto_module_get_num_object_files(generator: &Generator) -> c_uint {
    count(&generator.object_files)
}

#[unsafe(no_mangle)]
extern "C" fn thinlto_module_get_object_file(generator: &Generator, index: c_uint) -> Text {
    Text::lend(item(&generator.object_files, index as usize).map(|path| path.as_c_str()))
}

#[unsafe(no_mangle)]
extern "C" fn thinlto_codegen_set_pic_model(
    generator: &mut Generator,
    model: lto_codegen_model,
) -> bool {
    guarded(|| generator.target.set_pic_model(model)).is_none()
}

#[unsafe(no_mangle)]
extern "C" fn thinlto_codegen_set_cpu(generator: &mut Generator, cpu: Text) {
    generator.target.cpu = cpu.string();
}

#[unsafe(no_mangle)]
extern "C" fn thinlto_codegen_set_savetemps_dir(generator: &mut Generator, start: Text) {
    generator.temporaries = start.optional_path();
}

#[unsafe(no_mangle)]
extern "C" fn thinlto_set_generated_objects_dir(generator: &mut Generator, folder: Text) {
    generator.objects_dir = folder.optional_path();
}

#[unsafe(no_mangle)]
extern "C" fn thinlto_codegen_disable_codegen(generator: &mut Generator, disable: bool) {
    generator.skips_codegen = disable;
}

#[unsafe(no_mangle)]
extern "C" fn thinlto_codegen_set_codegen_only(generator: &mut Generator, only: bool) {
    generator.codegen_only = only;
}

#[unsafe(no_mangle)]
extern "C" fn thinlto_codegen_set_cache_dir(generator: &mut Generator, folder: Text) {
    generator.cache_dir = folder.optional_path();
}

#[unsafe(no_mangle)]
extern "C" fn thinlto_codegen_set_cache_pruning_interval(
    generator: &mut Generator,
    seconds: c_int,
) {
    generator.cache_limits.push(Limit::Interval(seconds.into()));
}

#[unsafe(no_mangle)]
extern "C" fn thinlto_codegen_set_cache_entry_expiration(
    generator: &mut Generator,
    seconds: c_uint,
) {
    generator.cache_limits.push(Limit::Expiry(seconds.into()));
}

#[unsafe(no_mangle)]
extern "C" fn thinlto_codegen_set_final_cache_size_relative_to_available_space(
    generator: &mut Generator,
    percent: c_uint,
) {
    generator.cache_limits.push(Limit::Percent(percent.into()));
}

#[unsafe(no_mangle)]
extern "C" fn thinlto_codegen_set_cache_size_bytes(generator: &mut Generator, bytes: c_uint) {
    generator.cache_limits.push(Limit::Bytes(bytes.into()));
}

#[unsafe(no_mangle)]
extern "C" fn thinlto_codegen_set_cache_size_megabytes(
    generator: &mut Generator,
    megabytes: c_uint,
) {
    generator
        .cache_limits
        .push(Limit::Bytes(u64::from(megabytes) << 20));
}

#[unsafe(no_mangle)]
extern "C" fn thinlto_codegen_set_cache_size_files(generator: &mut Generator, files: c_uint) {
    generator.cache_limits.push(Limit::Files(files.into()));
}
