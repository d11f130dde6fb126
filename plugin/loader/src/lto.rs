//! The libLTO API, which `c-headers/ingot-lto.h` documents.
//!
//! A client makes calls before it shows any bitcode, and cannot be restarted. So the engine is the
//! one that `INGOT_OPTIONS` names, else the one in the name `libLTO.so.MAJOR.1`, else the oldest.

use std::ffi::{c_int, c_uint, c_void};
use std::sync::LazyLock;

use ingot_engines::{LoadedEngine, Request, Result};

/// Any handle, string, buffer or callback.
type Pointer = *mut c_void;

#[repr(C)]
struct ObjectBuffer(Pointer, usize);

static ENGINE: LazyLock<LoadedEngine> = LazyLock::new(|| unwrap_or_exit(choose_engine()));

fn choose_engine() -> Result<LoadedEngine> {
    let path = crate::get_own_path();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let version = name.strip_prefix("libLTO.so.");
    let request = Request::from_options_and_environment(Vec::new())?;
    crate::load_engine(request.with_minimum(version.and_then(ingot_bitcode::parse_major)))
}

/// Most functions of the API have no way to report an error.
fn unwrap_or_exit<T>(result: Result<T>) -> T {
    result.unwrap_or_else(|error| {
        eprintln!("ingot: error: {error}");
        std::process::exit(1)
    })
}

/// The functions may unwind, since Apple's linker throws from its diagnostic handler.
macro_rules! forward {
    ($($name:ident($($parameter:ident: $kind:ty),*) $(-> $result:ty)?;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C-unwind" fn $name($($parameter: $kind),*) $(-> $result)? {
            static FUNCTION: LazyLock<unsafe extern "C-unwind" fn($($kind),*) $(-> $result)?> =
                // SAFETY: the engine exports this function with the same ABI.
                LazyLock::new(|| unwrap_or_exit(unsafe { ENGINE.get_function(stringify!($name)) }));
            // SAFETY: the client's own arguments.
            unsafe { FUNCTION($($parameter),*) }
        }
    )*};
}

forward! {
    lto_api_version() -> c_uint;
    lto_get_version() -> Pointer;
    lto_get_error_message() -> Pointer;
    lto_initialize_disassembler();
    lto_runtime_lib_symbols_list(count: Pointer) -> Pointer;
    lto_set_debug_options(options: Pointer, count: c_int);
    lto_codegen_debug_options(generator: Pointer, options: Pointer);
    lto_codegen_debug_options_array(generator: Pointer, options: Pointer, count: c_int);
    thinlto_debug_options(options: Pointer, count: c_int);
    lto_module_is_object_file(path: Pointer) -> bool;
    lto_module_is_object_file_in_memory(memory: Pointer, length: usize) -> bool;
    lto_module_is_object_file_for_target(path: Pointer, prefix: Pointer) -> bool;
    lto_module_is_object_file_in_memory_for_target(memory: Pointer, length: usize, prefix: Pointer) -> bool;
    lto_module_has_objc_category(memory: Pointer, length: usize) -> bool;
    lto_module_create(path: Pointer) -> Pointer;
    lto_module_create_from_fd(fd: c_int, path: Pointer, size: usize) -> Pointer;
    lto_module_create_from_fd_at_offset(fd: c_int, path: Pointer, file_size: usize, module_size: usize, offset: i64) -> Pointer;
    lto_module_create_from_memory(memory: Pointer, length: usize) -> Pointer;
    lto_module_create_from_memory_with_path(memory: Pointer, length: usize, path: Pointer) -> Pointer;
    lto_module_create_in_local_context(memory: Pointer, length: usize, path: Pointer) -> Pointer;
    lto_module_create_in_codegen_context(memory: Pointer, length: usize, path: Pointer, generator: Pointer) -> Pointer;
    lto_module_dispose(module: Pointer);
    lto_module_get_target_triple(module: Pointer) -> Pointer;
    lto_module_set_target_triple(module: Pointer, triple: Pointer);
    lto_module_get_macho_cputype(module: Pointer, cpu_type: Pointer, cpu_subtype: Pointer) -> bool;
    lto_module_get_linkeropts(module: Pointer) -> Pointer;
    lto_module_has_ctor_dtor(module: Pointer) -> bool;
    lto_module_is_thinlto(module: Pointer) -> bool;
    lto_module_get_num_symbols(module: Pointer) -> c_uint;
    lto_module_get_symbol_name(module: Pointer, index: c_uint) -> Pointer;
    lto_module_get_symbol_attribute(module: Pointer, index: c_uint) -> c_uint;
    lto_module_get_num_asm_undef_symbols(module: Pointer) -> c_uint;
    lto_module_get_asm_undef_symbol_name(module: Pointer, index: c_uint) -> Pointer;
    lto_input_create(memory: Pointer, length: usize, path: Pointer) -> Pointer;
    lto_input_dispose(input: Pointer);
    lto_input_get_num_dependent_libraries(input: Pointer) -> c_uint;
    lto_input_get_dependent_library(input: Pointer, index: usize, length: Pointer) -> Pointer;
    lto_codegen_create() -> Pointer;
    lto_codegen_create_in_local_context() -> Pointer;
    lto_codegen_dispose(generator: Pointer);
    lto_codegen_set_diagnostic_handler(generator: Pointer, handler: Pointer, context: Pointer);
    lto_codegen_add_module(generator: Pointer, module: Pointer) -> bool;
    lto_codegen_set_module(generator: Pointer, module: Pointer);
    lto_codegen_add_must_preserve_symbol(generator: Pointer, name: Pointer);
    lto_codegen_set_should_internalize(generator: Pointer, should: bool);
    lto_codegen_set_pic_model(generator: Pointer, model: c_uint) -> bool;
    lto_codegen_set_cpu(generator: Pointer, cpu: Pointer);
    lto_codegen_set_should_embed_uselists(generator: Pointer, should: bool);
    lto_codegen_set_debug_model(generator: Pointer, model: c_uint) -> bool;
    lto_codegen_set_assembler_path(generator: Pointer, path: Pointer);
    lto_codegen_set_assembler_args(generator: Pointer, arguments: Pointer, count: c_int);
    lto_codegen_write_merged_modules(generator: Pointer, path: Pointer) -> bool;
    lto_codegen_optimize(generator: Pointer) -> bool;
    lto_codegen_compile_optimized(generator: Pointer, length: Pointer) -> Pointer;
    lto_codegen_compile(generator: Pointer, length: Pointer) -> Pointer;
    lto_codegen_compile_to_file(generator: Pointer, path: Pointer) -> bool;
    thinlto_create_codegen() -> Pointer;
    thinlto_codegen_dispose(generator: Pointer);
    thinlto_codegen_add_module(generator: Pointer, identifier: Pointer, bitcode: Pointer, length: c_int);
    thinlto_codegen_add_must_preserve_symbol(generator: Pointer, name: Pointer, length: c_int);
    thinlto_codegen_add_cross_referenced_symbol(generator: Pointer, name: Pointer, length: c_int);
    thinlto_codegen_set_pic_model(generator: Pointer, model: c_uint) -> bool;
    thinlto_codegen_set_cpu(generator: Pointer, cpu: Pointer);
    thinlto_codegen_disable_codegen(generator: Pointer, disable: bool);
    thinlto_codegen_set_codegen_only(generator: Pointer, only: bool);
    thinlto_codegen_set_savetemps_dir(generator: Pointer, start: Pointer);
    thinlto_set_generated_objects_dir(generator: Pointer, directory: Pointer);
    thinlto_codegen_process(generator: Pointer);
    thinlto_module_get_num_objects(generator: Pointer) -> c_uint;
    thinlto_module_get_object(generator: Pointer, index: c_uint) -> ObjectBuffer;
    thinlto_module_get_num_object_files(generator: Pointer) -> c_uint;
    thinlto_module_get_object_file(generator: Pointer, index: c_uint) -> Pointer;
    thinlto_codegen_set_cache_dir(generator: Pointer, directory: Pointer);
    thinlto_codegen_set_cache_pruning_interval(generator: Pointer, seconds: c_int);
    thinlto_codegen_set_cache_entry_expiration(generator: Pointer, seconds: c_uint);
    thinlto_codegen_set_final_cache_size_relative_to_available_space(generator: Pointer, percent: c_uint);
    thinlto_codegen_set_cache_size_bytes(generator: Pointer, bytes: c_uint);
    thinlto_codegen_set_cache_size_megabytes(generator: Pointer, megabytes: c_uint);
    thinlto_codegen_set_cache_size_files(generator: Pointer, files: c_uint);
}
