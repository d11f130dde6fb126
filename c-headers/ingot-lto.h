/* The libLTO API that libingot.so exports. It has the ABI of LLVM 22's llvm-c/lto.h, so include
 * either header, not both. docs/liblto.md is the manual.
 *
 * A predicate returns true for yes. Every other boolean result is true on FAILURE, and a
 * constructor that fails returns null. lto_get_error_message then has the reason.
 *
 * Strings and buffers that you pass are copied. Those that you get belong to their handle.
 * Handles and out-pointers must not be null. Different threads may use different handles. */
#ifndef INGOT_LTO_H
#define INGOT_LTO_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

#define LTO_API_VERSION 30

typedef bool lto_bool_t;

/* One bitcode file, with its symbols. */
typedef struct LLVMOpaqueLTOModule *lto_module_t;
/* One bitcode file, with the libraries that it depends on. */
typedef struct LLVMOpaqueLTOInput *lto_input_t;
/* Merges modules into one object. */
typedef struct LLVMOpaqueLTOCodeGenerator *lto_code_gen_t;
/* Makes one object of each module, with ThinLTO. */
typedef struct LLVMOpaqueThinLTOCodeGenerator *thinlto_code_gen_t;

/* A symbol's attributes are one value under each mask, and two flags. */
typedef enum {
  /* The base-2 logarithm of the alignment. */
  LTO_SYMBOL_ALIGNMENT_MASK = 0x1F,

  LTO_SYMBOL_PERMISSIONS_MASK = 0xE0,
  LTO_SYMBOL_PERMISSIONS_RODATA = 0x80,
  LTO_SYMBOL_PERMISSIONS_CODE = 0xA0,
  LTO_SYMBOL_PERMISSIONS_DATA = 0xC0,

  LTO_SYMBOL_DEFINITION_MASK = 0x700,
  LTO_SYMBOL_DEFINITION_REGULAR = 0x100,
  /* A common symbol. */
  LTO_SYMBOL_DEFINITION_TENTATIVE = 0x200,
  LTO_SYMBOL_DEFINITION_WEAK = 0x300,
  LTO_SYMBOL_DEFINITION_UNDEFINED = 0x400,
  LTO_SYMBOL_DEFINITION_WEAKUNDEF = 0x500,

  LTO_SYMBOL_SCOPE_MASK = 0x3800,
  LTO_SYMBOL_SCOPE_INTERNAL = 0x800,
  LTO_SYMBOL_SCOPE_HIDDEN = 0x1000,
  LTO_SYMBOL_SCOPE_DEFAULT = 0x1800,
  LTO_SYMBOL_SCOPE_PROTECTED = 0x2000,
  /* Every user has a copy of its own, so it need not be exported. */
  LTO_SYMBOL_SCOPE_DEFAULT_CAN_BE_HIDDEN = 0x2800,

  LTO_SYMBOL_COMDAT = 0x4000,
  LTO_SYMBOL_ALIAS = 0x8000
} lto_symbol_attributes;

typedef enum { LTO_DEBUG_MODEL_NONE = 0, LTO_DEBUG_MODEL_DWARF = 1 } lto_debug_model;

typedef enum {
  LTO_CODEGEN_PIC_MODEL_STATIC = 0,
  /* Position-independent. */
  LTO_CODEGEN_PIC_MODEL_DYNAMIC = 1,
  LTO_CODEGEN_PIC_MODEL_DYNAMIC_NO_PIC = 2,
  /* As the module was compiled. */
  LTO_CODEGEN_PIC_MODEL_DEFAULT = 3
} lto_codegen_model;

typedef enum {
  LTO_DS_ERROR = 0,
  LTO_DS_WARNING = 1,
  LTO_DS_NOTE = 2,
  LTO_DS_REMARK = 3
} lto_codegen_diagnostic_severity_t;

/* Runs on the calling thread, just before the call returns. It may throw a C++ exception, but must
 * not use the generator. The message is valid only while it runs. */
typedef void (*lto_diagnostic_handler_t)(lto_codegen_diagnostic_severity_t severity,
                                         const char *message, void *context);

typedef struct {
  const char *Buffer;
  size_t Size;
} LTOObjectBuffer;

/* ---- The library ---- */

/* The LTO_API_VERSION that the library implements. */
unsigned lto_api_version(void);
/* Such as "LLVM version 22.1.8 (Ingot 0.1.0)". */
const char *lto_get_version(void);
/* This thread's last error, or "". It is valid until the next one. */
const char *lto_get_error_message(void);
/* Registers LLVM's disassemblers, for LLVMCreateDisasm. */
void lto_initialize_disassembler(void);
/* The functions that generated code may call without the bitcode naming them. */
const char *const *lto_runtime_lib_symbols_list(size_t *count);

/* ---- Options ----
 *
 * They are LLVM's command-line options, and hold for the rest of the process. A bad option, or a
 * call out of turn, sets the error message and fails every later link. */

/* Parses at once. Call it once, before any regular link, and instead of the next two. */
void lto_set_debug_options(const char *const *options, int count);
/* Stores options, separated by white space, to parse when the generator next runs. */
void lto_codegen_debug_options(lto_code_gen_t generator, const char *options);
void lto_codegen_debug_options_array(lto_code_gen_t generator, const char *const *options,
                                     int count);
/* Parses at once, and may be called at any time. */
void thinlto_debug_options(const char *const *options, int count);

/* ---- Recognising files ---- */

/* Whether it is bitcode, or a native object that carries bitcode for LTO. */
lto_bool_t lto_module_is_object_file(const char *path);
lto_bool_t lto_module_is_object_file_in_memory(const void *memory, size_t length);
/* Whether it is that, and its triple starts with the prefix. */
lto_bool_t lto_module_is_object_file_for_target(const char *path, const char *prefix);
lto_bool_t lto_module_is_object_file_in_memory_for_target(const void *memory, size_t length,
                                                          const char *prefix);
/* Whether it is bitcode that defines an Objective-C category. */
lto_bool_t lto_module_has_objc_category(const void *memory, size_t length);

/* ---- Modules ---- */

lto_module_t lto_module_create(const char *path);
/* In these the path only names the module in messages. The file's position does not move. */
lto_module_t lto_module_create_from_fd(int fd, const char *path, size_t size);
lto_module_t lto_module_create_from_fd_at_offset(int fd, const char *path, size_t file_size,
                                                 size_t module_size, off_t offset);
/* These four are alike: any module can go to any generator. */
lto_module_t lto_module_create_from_memory(const void *memory, size_t length);
lto_module_t lto_module_create_from_memory_with_path(const void *memory, size_t length,
                                                     const char *path);
lto_module_t lto_module_create_in_local_context(const void *memory, size_t length,
                                                const char *path);
lto_module_t lto_module_create_in_codegen_context(const void *memory, size_t length,
                                                  const char *path, lto_code_gen_t generator);
void lto_module_dispose(lto_module_t module);

const char *lto_module_get_target_triple(lto_module_t module);
/* A generator that then gets the module compiles everything for this triple. */
void lto_module_set_target_triple(lto_module_t module, const char *triple);
/* The two numbers for a Mach-O header. Fails for other formats. */
lto_bool_t lto_module_get_macho_cputype(lto_module_t module, unsigned *type, unsigned *subtype);
/* The options that the source gave for the linker, each after a space. */
const char *lto_module_get_linkeropts(lto_module_t module);
lto_bool_t lto_module_has_ctor_dtor(lto_module_t module);
lto_bool_t lto_module_is_thinlto(lto_module_t module);

/* Symbols include local ones. Each name is mangled and occurs once, and definitions come first.
 * An index past the end gives null or 0. */
unsigned lto_module_get_num_symbols(lto_module_t module);
const char *lto_module_get_symbol_name(lto_module_t module, unsigned index);
lto_symbol_attributes lto_module_get_symbol_attribute(lto_module_t module, unsigned index);
/* The names that module-level asm uses and does not define. */
unsigned lto_module_get_num_asm_undef_symbols(lto_module_t module);
const char *lto_module_get_asm_undef_symbol_name(lto_module_t module, unsigned index);

/* ---- Dependent libraries, from #pragma comment(lib) ---- */

lto_input_t lto_input_create(const void *memory, size_t length, const char *path);
void lto_input_dispose(lto_input_t input);
unsigned lto_input_get_num_dependent_libraries(lto_input_t input);
/* The name has no terminator. */
const char *lto_input_get_dependent_library(lto_input_t input, size_t index, size_t *length);

/* ---- Regular LTO ---- */

/* These two are alike. */
lto_code_gen_t lto_codegen_create(void);
lto_code_gen_t lto_codegen_create_in_local_context(void);
void lto_codegen_dispose(lto_code_gen_t generator);
/* Without a handler, warnings go to standard error. */
void lto_codegen_set_diagnostic_handler(lto_code_gen_t generator, lto_diagnostic_handler_t handler,
                                        void *context);

/* You still dispose of the module. Fails on a second strong definition of a name. */
lto_bool_t lto_codegen_add_module(lto_code_gen_t generator, lto_module_t module);
/* Replaces all modules so far, and disposes of this one for you. */
void lto_codegen_set_module(lto_code_gen_t generator, lto_module_t module);
/* Keeps a symbol visible in the object. The name is mangled, as "_main" is on Mach-O. */
void lto_codegen_add_must_preserve_symbol(lto_code_gen_t generator, const char *name);
/* False preserves every symbol. */
void lto_codegen_set_should_internalize(lto_code_gen_t generator, lto_bool_t should);
/* The default is LTO_CODEGEN_PIC_MODEL_DYNAMIC. */
lto_bool_t lto_codegen_set_pic_model(lto_code_gen_t generator, lto_codegen_model model);
/* The CPU of functions that name none. */
void lto_codegen_set_cpu(lto_code_gen_t generator, const char *cpu);
/* Whether lto_codegen_write_merged_modules records the order of each value's uses. */
void lto_codegen_set_should_embed_uselists(lto_code_gen_t generator, lto_bool_t should);
/* These three have no effect: debug info follows the modules, and no assembler is run. */
lto_bool_t lto_codegen_set_debug_model(lto_code_gen_t generator, lto_debug_model model);
void lto_codegen_set_assembler_path(lto_code_gen_t generator, const char *path);
void lto_codegen_set_assembler_args(lto_code_gen_t generator, const char **arguments, int count);

/* Writes the merged and internalised bitcode, which is optimised if that has been asked for. */
lto_bool_t lto_codegen_write_merged_modules(lto_code_gen_t generator, const char *path);
lto_bool_t lto_codegen_optimize(lto_code_gen_t generator);
/* Only generates code. The object is valid until the next one is made; null means failure. */
const void *lto_codegen_compile_optimized(lto_code_gen_t generator, size_t *length);
/* Does both steps. */
const void *lto_codegen_compile(lto_code_gen_t generator, size_t *length);
/* Does both steps, into a temporary file that you delete. */
lto_bool_t lto_codegen_compile_to_file(lto_code_gen_t generator, const char **path);

/* ---- ThinLTO ---- */

thinlto_code_gen_t thinlto_create_codegen(void);
void thinlto_codegen_dispose(thinlto_code_gen_t generator);

/* Bad bitcode sets the error message, and fails thinlto_codegen_process. */
void thinlto_codegen_add_module(thinlto_code_gen_t generator, const char *identifier,
                                const char *bitcode, int length);
/* These two are alike. If neither names a symbol of the modules, all symbols are preserved. */
void thinlto_codegen_add_must_preserve_symbol(thinlto_code_gen_t generator, const char *name,
                                              int length);
void thinlto_codegen_add_cross_referenced_symbol(thinlto_code_gen_t generator, const char *name,
                                                 int length);
/* The default is LTO_CODEGEN_PIC_MODEL_DEFAULT. */
lto_bool_t thinlto_codegen_set_pic_model(thinlto_code_gen_t generator, lto_codegen_model model);
void thinlto_codegen_set_cpu(thinlto_code_gen_t generator, const char *cpu);
/* Makes each result optimised bitcode, with a summary. */
void thinlto_codegen_disable_codegen(thinlto_code_gen_t generator, lto_bool_t disable);
/* Compiles each module as it is. */
void thinlto_codegen_set_codegen_only(thinlto_code_gen_t generator, lto_bool_t only);
/* Keeps each stage's bitcode. Names are appended with no slash, so end a folder with one. */
void thinlto_codegen_set_savetemps_dir(thinlto_code_gen_t generator, const char *start);
/* Makes the results the files N.ARCH.thinlto.o in this folder, instead of buffers. */
void thinlto_set_generated_objects_dir(thinlto_code_gen_t generator, const char *folder);

/* Gives one result for each module, in the order that they were added. A failure gives none. */
void thinlto_codegen_process(thinlto_code_gen_t generator);
unsigned thinlto_module_get_num_objects(thinlto_code_gen_t generator);
LTOObjectBuffer thinlto_module_get_object(thinlto_code_gen_t generator, unsigned index);
unsigned thinlto_module_get_num_object_files(thinlto_code_gen_t generator);
const char *thinlto_module_get_object_file(thinlto_code_gen_t generator, unsigned index);

/* Reuses objects from this folder. */
void thinlto_codegen_set_cache_dir(thinlto_code_gen_t generator, const char *folder);
/* The least time between prunings. 0 prunes after every link, and a negative number never. */
void thinlto_codegen_set_cache_pruning_interval(thinlto_code_gen_t generator, int seconds);
/* What pruning leaves. In all five, 0 keeps the limit as it was. */
void thinlto_codegen_set_cache_entry_expiration(thinlto_code_gen_t generator, unsigned seconds);
void thinlto_codegen_set_final_cache_size_relative_to_available_space(thinlto_code_gen_t generator,
                                                                      unsigned percent);
void thinlto_codegen_set_cache_size_bytes(thinlto_code_gen_t generator, unsigned bytes);
void thinlto_codegen_set_cache_size_megabytes(thinlto_code_gen_t generator, unsigned megabytes);
void thinlto_codegen_set_cache_size_files(thinlto_code_gen_t generator, unsigned files);

#ifdef __cplusplus
}
#endif
#endif
