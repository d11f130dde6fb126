/* The bridge: single LLVM steps that LLVM's C API lacks. It holds no policy.
 *
 * This header is internal. The Rust declarations are generated from it.
 * A function that can fail returns an LLVMErrorRef, which is null on success. */
#ifndef INGOT_BRIDGE_H
#define INGOT_BRIDGE_H

#include <llvm-c/Error.h>
#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Borrowed bytes, with no terminator. */
typedef struct {
  const char *data;
  size_t size;
} IngotStr;

/* Receives a list, in one or more runs. Each function names the item type. */
typedef struct {
  void *state;
  void (*append)(void *state, const void *items, size_t count);
} IngotSink;

typedef struct {
  const LLVMValueRef *data;
  size_t size;
} IngotValues;

typedef struct {
  const uint64_t *data;
  size_t size;
} IngotGuids;

typedef struct {
  const LLVMMetadataRef *data;
  size_t size;
} IngotNodes;

typedef struct IngotFile IngotFile;
typedef struct IngotMover IngotMover;
typedef struct IngotIndex IngotIndex;
typedef struct IngotMachine IngotMachine;
typedef struct IngotPipeline IngotPipeline;
typedef struct IngotPassList IngotPassList;
typedef struct IngotPassPlugin IngotPassPlugin;
typedef struct IngotRemarks IngotRemarks;
typedef struct IngotShelf IngotShelf;

/* ---- process.cpp: state that LLVM keeps for the whole process ---- */

/* The code generation flags, and the host's target. */
void ingot_initialize(void);
void ingot_initialize_all_targets(void);
void ingot_initialize_disassemblers(void);
/* Writes the complaint, as bytes, when it returns false. */
bool ingot_parse_options(const char *const *argv, int argc, IngotSink complaint);
/* The value of one of LLVM's boolean options. */
bool ingot_option_is_on(IngotStr name);
void ingot_statistics_enable(void);
void ingot_statistics_json(IngotSink bytes);
/* Prints pending -time-passes reports and flushes LLVM's standard output. */
void ingot_flush_reports(void);
void ingot_trace_start_thread(unsigned granularity_us);
void ingot_trace_finish_thread(void);
void ingot_trace_begin(IngotStr name, IngotStr detail);
void ingot_trace_end(void);
/* Ends the trace of the calling thread and of all finished ones. */
void ingot_trace_json(IngotSink bytes);

/* ---- context.cpp ---- */

typedef void (*IngotDiagnosticHandler)(void *state, int severity, IngotStr text);
/* The severity is an LLVMDiagnosticSeverity. */
void ingot_context_configure(LLVMContextRef context, IngotDiagnosticHandler handler, void *state);

typedef struct {
  IngotStr file, passes, format;
  bool with_hotness, has_threshold;
  uint64_t threshold;
} IngotRemarkOptions;
LLVMErrorRef ingot_remarks_open(LLVMContextRef context, const IngotRemarkOptions *options,
                                IngotRemarks **out);
LLVMErrorRef ingot_remarks_close(IngotRemarks *remarks);
LLVMErrorRef ingot_remark_dead_function(LLVMValueRef function);

/* ---- file.cpp: bitcode files and their symbol tables ---- */

typedef struct {
  IngotStr name, ir_name, section, comdat;
  uint64_t common_size;
  uint32_t common_align;
  /* An LLVMVisibility. */
  uint8_t visibility;
  bool comdat_deduplicates;
  bool undefined, weak, common, used, thread_local_, omittable;
  bool global, format_specific, unnamed_addr, executable;
} IngotSymbol;

typedef struct {
  bool thin, has_summary, split_unit, unified;
  size_t size;
} IngotModuleInfo;

typedef enum { IngotLoadWhole, IngotLoadLazily, IngotLoadForImport } IngotLoad;

/* The bitcode must outlive the file. */
LLVMErrorRef ingot_file_open(IngotStr bitcode, IngotStr name, IngotFile **out);
void ingot_file_free(IngotFile *file);
IngotStr ingot_file_triple(const IngotFile *file);
IngotStr ingot_file_source_name(const IngotFile *file);
void ingot_file_dependent_libraries(const IngotFile *file, IngotSink strs);
LLVMErrorRef ingot_file_modules(const IngotFile *file, IngotSink module_infos);
void ingot_file_symbols(const IngotFile *file, size_t module, IngotSink symbols);
LLVMErrorRef ingot_file_load(const IngotFile *file, size_t module, IngotStr identifier,
                             LLVMContextRef context, IngotLoad how, LLVMModuleRef *out);
/* Reads what this LLVM wrote, so nothing is upgraded or verified. */
LLVMErrorRef ingot_load_own_bitcode(IngotStr bitcode, IngotStr identifier, LLVMContextRef context,
                                    LLVMModuleRef *out);
/* The stretch of bare bitcode that holds the metadata strings. May be empty. */
IngotStr ingot_bitcode_metadata_strings(IngotStr bitcode);
bool ingot_is_runtime_call(IngotStr name);
bool ingot_is_runtime_call_for(IngotStr triple, IngotStr name);
bool ingot_is_library_function(IngotStr name);

/* ---- inspect.cpp: questions about bitcode and targets ---- */

/* The file itself, the section of a native object that holds bitcode, or nothing. */
IngotStr ingot_bitcode_within(IngotStr file);
LLVMErrorRef ingot_bitcode_triple(IngotStr bitcode, IngotSink bytes);
LLVMErrorRef ingot_bitcode_has_objc_category(IngotStr bitcode, bool *out);
IngotStr ingot_file_coff_options(const IngotFile *file);
LLVMErrorRef ingot_triple_macho_cpu(IngotStr triple, uint32_t *type, uint32_t *subtype);
IngotStr ingot_triple_default_cpu(IngotStr triple);
void ingot_runtime_calls(IngotSink strs);

/* ---- ir.cpp: reading and editing modules ---- */

/* File-scope asm, with the CPU and features that it is assembled for. */
typedef struct {
  IngotStr text, cpu, features;
} IngotAsmFragment;
void ingot_module_asm(LLVMModuleRef module, IngotSink asm_fragments);
void ingot_module_set_asm(LLVMModuleRef module, const IngotAsmFragment *fragments, size_t count);

/* Loads the metadata of a lazy module and upgrades its debug info. */
LLVMErrorRef ingot_module_load_metadata(LLVMModuleRef module);
LLVMErrorRef ingot_module_load_bodies(LLVMModuleRef module);
LLVMErrorRef ingot_module_verify(LLVMModuleRef module);
void ingot_module_write(LLVMModuleRef module, bool with_summary, bool with_use_lists,
                        IngotSink bytes);
/* Writes the module alone, with no wrapper and no symbol table. */
void ingot_module_write_bare(LLVMModuleRef module, IngotSink bytes);
void ingot_module_embed_bitcode(LLVMModuleRef module, bool with_command, IngotStr command);
void ingot_module_globals(LLVMModuleRef module, IngotSink values);
LLVMValueRef ingot_module_find(LLVMModuleRef module, IngotStr name);
bool ingot_module_is_empty(LLVMModuleRef module);
bool ingot_module_is_pie(LLVMModuleRef module);
/* The members of llvm.used, or of llvm.compiler.used. */
void ingot_module_used(LLVMModuleRef module, bool compiler_only, IngotSink values);
void ingot_module_add_compiler_used(LLVMModuleRef module, IngotValues values);
void ingot_module_erase_named_metadata(LLVMModuleRef module, IngotStr name);
void ingot_module_erase_flag(LLVMModuleRef module, IngotStr name);
void ingot_module_erase_guids(LLVMModuleRef module);
void ingot_module_erase_type_names(LLVMModuleRef module);

uint64_t ingot_guid(IngotStr external_name);
uint64_t ingot_global_guid(LLVMValueRef global);
void ingot_global_set_dso_local(LLVMValueRef global, bool local);
/* Whether code generation refers to it by a local alias, which cannot be interposed. */
bool ingot_global_has_local_alias(LLVMValueRef global);
bool ingot_global_has_local_equivalent(LLVMValueRef global);
LLVMValueRef ingot_global_copy_declaration(LLVMValueRef declaration);
/* In every initialiser, replaces each of `from` by its counterpart in `to`. */
void ingot_module_remap_initializers(LLVMModuleRef module, IngotValues from, IngotValues to);
/* The function or variable behind an alias or ifunc, or null. */
LLVMValueRef ingot_global_target(LLVMValueRef global);
/* Returns false when a new declaration had to take the global's uses. */
bool ingot_global_make_declaration(LLVMValueRef global);
bool ingot_global_is_unused(LLVMValueRef global);
void ingot_global_erase(LLVMValueRef global);
bool ingot_global_has_metadata(LLVMValueRef global, IngotStr kind);
/* The target of the global's !associated, or null. */
LLVMValueRef ingot_global_associate(LLVMValueRef global);
bool ingot_variable_has_definitive_initializer(LLVMValueRef variable);
bool ingot_variable_has_implicit_section(LLVMValueRef variable);
void ingot_call_set_asm(LLVMValueRef call, IngotStr text);

/* Lists the globals that a body or initialiser names, the functions whose block
 * addresses it takes, and its calls to inline asm. Returns its number of instructions. */
size_t ingot_global_scan(LLVMValueRef global, IngotSink globals, IngotSink block_owners,
                         IngotSink asm_calls);
/* How often metadata, debug records aside, names the global. */
size_t ingot_global_uses_in_metadata(LLVMValueRef global);

/* ---- fingerprint.cpp ---- */

typedef struct {
  /* Of the function and of what is known about the globals that it names.
   * It can be compared only within one context. */
  uint64_t hash;
  size_t calls, tail_calls;
  /* The loops that carry hints, those of them that may not be unrolled, and those that the
   * vectoriser has transformed. */
  size_t loops, rolled_loops, vectorized_loops;
} IngotFingerprint;
typedef struct {
  const unsigned *data;
  size_t size;
} IngotAttributeKinds;

/* The attributes that count as knowledge about a callee. */
typedef struct {
  IngotAttributeKinds of_function, of_parameter;
  /* Of a parameter whose argument the caller can tell from all other memory that the callee uses.
   */
  IngotAttributeKinds of_distinct_pointer;
} IngotCalleeFacts;

/* Loads the function's body, if that has yet to happen. */
LLVMErrorRef ingot_function_fingerprint(LLVMValueRef function, const IngotCalleeFacts *facts,
                                        IngotFingerprint *out);

/* ---- merge.cpp: regular LTO ---- */

IngotMover *ingot_mover_create(LLVMModuleRef destination);
void ingot_mover_free(IngotMover *mover);
/* Consumes the source. */
LLVMErrorRef ingot_mover_move(IngotMover *mover, LLVMModuleRef source, IngotValues values);
/* Replaces unused arrays by one, without a name, in the place of the first. */
LLVMValueRef ingot_arrays_concatenate(IngotValues arrays);
void ingot_update_vcall_visibility(LLVMModuleRef module, bool whole_program, IngotGuids exported);
void ingot_update_public_type_tests(LLVMModuleRef module, bool whole_program);

/* ---- index.cpp: the combined summary index and the steps of the thin link ---- */

typedef struct {
  void *state;
  bool (*prevails)(void *state, uint64_t guid, IngotStr module);
} IngotPrevailing;

typedef enum {
  IngotIndexPartiallySplit,
  IngotIndexHotColdNew,
  IngotIndexWholeProgramVisibility,
  IngotIndexSkipped
} IngotIndexFlag;

IngotIndex *ingot_index_create(void);
LLVMErrorRef ingot_index_read(IngotStr bitcode, IngotIndex **out);
void ingot_index_free(IngotIndex *index);
void ingot_index_set_flag(IngotIndex *index, IngotIndexFlag flag);
bool ingot_index_has_flag(const IngotIndex *index, IngotIndexFlag flag);
/* A global symbol whose module stores a GUID other than the hash of its name. */
typedef struct {
  uint64_t name_hash, guid;
} IngotStoredGuid;
LLVMErrorRef ingot_index_add_summary(IngotIndex *index, const IngotFile *file, size_t module,
                                     IngotStr identifier, IngotPrevailing prevailing,
                                     IngotSink stored_guids);
void ingot_index_edit_summary(IngotIndex *index, uint64_t guid, IngotStr module, bool make_weak,
                              bool make_dso_local);
/* The hash is what makes the names of the module's promoted locals unique. */
void ingot_index_set_hash(IngotIndex *index, IngotStr module, uint64_t hash);
/* Forbids importing whatever refers to one of the GUIDs. */
void ingot_index_pin_users(IngotIndex *index, IngotGuids guids);
void ingot_index_compute_liveness(IngotIndex *index, IngotGuids roots, IngotGuids prevailing,
                                  IngotGuids losing, bool will_import);
bool ingot_index_is_live(const IngotIndex *index, uint64_t guid);
bool ingot_index_has_type_tests(const IngotIndex *index);
bool ingot_index_has_heap_profile(const IngotIndex *index);
void ingot_index_modules(const IngotIndex *index, IngotSink strs);
void ingot_index_write(const IngotIndex *index, IngotSink bytes);
void ingot_index_write_dot(const IngotIndex *index, IngotSink bytes);
void ingot_index_print_sccs(IngotIndex *index);

void ingot_thin_collect_definitions(IngotIndex *index);
void ingot_thin_update_visibility(IngotIndex *index, bool whole_program, IngotGuids exported);
void ingot_thin_devirtualize(IngotIndex *index);
void ingot_thin_disambiguate_memprof(IngotIndex *index, IngotPrevailing prevailing);
void ingot_thin_export(IngotIndex *index, IngotGuids guids);
void ingot_thin_compute_imports(IngotIndex *index, IngotPrevailing prevailing);
/* Imports all that a shard holds of other modules. */
void ingot_thin_import_everything(IngotIndex *index, IngotStr module);
void ingot_thin_export_cfi_functions(IngotIndex *index);
void ingot_thin_promote_virtual_targets(IngotIndex *index);
void ingot_thin_internalize_and_promote(IngotIndex *index, IngotPrevailing prevailing);
void ingot_thin_resolve_weak(IngotIndex *index, IngotPrevailing prevailing, bool elf);
void ingot_thin_propagate_attributes(IngotIndex *index, IngotPrevailing prevailing);
void ingot_thin_summarize_stack_safety(IngotIndex *index);

/* ---- thin.cpp: one module of a finished thin link. Safe on many threads. ---- */

typedef struct {
  void *state;
  /* Returns a module loaded with IngotLoadForImport, or null to fail. */
  LLVMModuleRef (*load)(void *state, IngotStr identifier);
} IngotLoader;

void ingot_thin_set_profile_ratio(const IngotIndex *index, LLVMModuleRef module);
void ingot_thin_rename(const IngotIndex *index, LLVMModuleRef module, bool clear_dso_local);
bool ingot_thin_is_dead(const IngotIndex *index, LLVMValueRef global);
void ingot_thin_finalize(const IngotIndex *index, LLVMModuleRef module);
void ingot_thin_internalize(const IngotIndex *index, LLVMModuleRef module);
LLVMErrorRef ingot_thin_import(const IngotIndex *index, LLVMModuleRef module, IngotLoader loader,
                               bool clear_dso_local);
void ingot_thin_import_sources(const IngotIndex *index, IngotStr module, IngotSink strs);
bool ingot_thin_has_hash(const IngotIndex *index, IngotStr module);
/* LLVM's digest of what the index contributes to the module's code. It lacks the next two. */
void ingot_thin_digest(const IngotIndex *index, IngotStr module, IngotSink bytes);
/* The attributes that the thin link may have propagated to the module's functions. */
void ingot_thin_function_flags(const IngotIndex *index, IngotStr module, IngotSink bytes);
/* The stack-safety and heap-profile records of every function. */
void ingot_thin_memory_facts(const IngotIndex *index, IngotSink bytes);
void ingot_thin_write_shard(const IngotIndex *index, IngotStr module, IngotSink bytes);

/* ---- machine.cpp: target machines and code generation ---- */

typedef enum {
  IngotRelocateAsTarget,
  IngotRelocateStatic,
  IngotRelocatePic,
  IngotRelocateDynamicNoPic
} IngotRelocation;

typedef struct {
  IngotStr cpu, features;
  unsigned level;
  IngotRelocation relocation;
  /* Used unless LLVM's own options say otherwise. */
  bool function_sections, data_sections;
  bool address_significance, relax_relocations, verbose_asm;
} IngotMachineOptions;

LLVMErrorRef ingot_machine_create(LLVMModuleRef module, const IngotMachineOptions *options,
                                  IngotMachine **out);
void ingot_machine_free(IngotMachine *machine);
bool ingot_machine_is_static(const IngotMachine *machine);
/* An empty dwo_name means no split DWARF. The index may be null. */
LLVMErrorRef ingot_machine_emit(IngotMachine *machine, LLVMModuleRef module,
                                const IngotIndex *index, bool assembly, IngotStr dwo_name,
                                IngotSink bytes, IngotSink dwo_bytes);

/* ---- pipeline.cpp: optimisation ---- */

typedef enum {
  IngotNoProfile,
  IngotSampleProfile,
  IngotGenerateContextProfile,
  IngotUseContextProfile
} IngotProfile;

typedef enum {
  IngotAtFullEarly,
  IngotAtFullLast,
  IngotAtEarlySimplification,
  IngotAtOptimizerEarly,
  IngotAtOptimizerLast,
  IngotAtPeephole,
  IngotAtVectorizerStart,
  IngotAtVectorizerEnd,
  IngotAtScalarOptimizerLate,
  IngotAtCgsccOptimizerLate,
  IngotAtLateLoopOptimizations,
  IngotAtLoopOptimizerEnd
} IngotExtensionPoint;

typedef struct {
  unsigned level;
  bool thin, vectorize, merge_functions, unified, freestanding, log_passes;
  IngotProfile profile;
  IngotStr profile_file, passes, alias_analyses;
  /* Written by a regular pipeline, read by a thin one. May be null. */
  IngotIndex *index;
  const IngotPassPlugin *const *plugins;
  size_t plugin_count;
  /* The classes of the passes that run on a spared function too. If one changes the function,
   * that is no longer spared. */
  const IngotStr *unskippable_passes;
  size_t unskippable_pass_count;
  /* Called at each extension point while the pipeline is built. */
  void (*extend)(void *state, IngotExtensionPoint point, IngotPassList *list);
  void *state;
} IngotPipelineOptions;

/* A pass or predicate of the caller's. It receives a module or a function. */
typedef struct {
  void *state;
  bool (*call)(void *state, LLVMModuleRef module, LLVMValueRef function);
} IngotCallback;

LLVMErrorRef ingot_pass_plugin_load(IngotStr path, const IngotPassPlugin **out);
LLVMErrorRef ingot_passes_add_text(IngotPassList *list, IngotStr text);
/* The callback returns whether it changed anything. */
LLVMErrorRef ingot_passes_add_callback(IngotPassList *list, IngotCallback pass);
/* In a CGSCC list: the functions that the callback accepts get these function passes, if any, in
 * place of simplification. */
LLVMErrorRef ingot_passes_add_exemption(IngotPassList *list, IngotCallback accepts,
                                        IngotStr instead);
/* In a module list: ThinLTO's simplification at O2, for the functions that the callback accepts. */
void ingot_passes_add_simplification(IngotPassList *list, IngotCallback accepts);

LLVMErrorRef ingot_pipeline_create(LLVMModuleRef module, IngotMachine *machine,
                                   const IngotPipelineOptions *options, IngotPipeline **out);
void ingot_pipeline_free(IngotPipeline *pipeline);
size_t ingot_pipeline_length(const IngotPipeline *pipeline);
/* Prints one top-level entry, by class names or in the syntax of opt's -passes. */
void ingot_pipeline_print(IngotPipeline *pipeline, size_t entry, bool class_names, IngotSink bytes);
/* Whether -print-pipeline-passes was given, and a printed pipeline in the format that it names. */
bool ingot_pipeline_is_printed(void);
void ingot_pipeline_format(IngotStr text, IngotSink bytes);
/* Runs the entries from begin up to end. They stay in the list. */
void ingot_pipeline_run(IngotPipeline *pipeline, size_t begin, size_t end);
/* Optional function and loop passes leave a function alone while it has this mark. */
void ingot_function_set_spared(LLVMValueRef function, bool spared);
void ingot_pipeline_load_profile_summary(IngotPipeline *pipeline);
/* Forgets all analyses, for when the caller has edited the module. */
void ingot_pipeline_forget_analyses(IngotPipeline *pipeline);

/* ---- shelf.cpp: writing parts of a module without cloning it ---- */

/* Sets every definition aside, so that all globals are declarations. */
IngotShelf *ingot_shelf_create(LLVMModuleRef module);
/* Makes these types declarations, except in a part that defines them. */
void ingot_shelf_add_types(IngotShelf *shelf, IngotNodes types);
/* Leaves the module fit only to be freed. */
void ingot_shelf_free(IngotShelf *shelf);

/* A named global is declared with nothing known about it. */
typedef enum { IngotNamed, IngotDeclared, IngotDefined, IngotBorrowed } IngotRole;
typedef struct {
  LLVMValueRef global;
  IngotRole role;
} IngotMember;

typedef struct {
  LLVMMetadataRef unit;
  IngotNodes variables;
  /* Shelved types to define here. They take the place of the unit's retained types. */
  IngotNodes types;
  /* Whether the unit's enums, retained types, imports and macros go here. */
  bool with_lists;
} IngotUnitShare;

typedef struct {
  const IngotMember *members;
  size_t member_count;
  IngotValues used, compiler_used;
  const IngotUnitShare *units;
  size_t unit_count;
  const IngotStr *named_metadata;
  size_t named_metadata_count;
  const IngotAsmFragment *asm_fragments;
  size_t asm_fragment_count;
} IngotPart;
/* The members must include every global that the defined and borrowed ones name. */
void ingot_shelf_write(IngotShelf *shelf, const IngotPart *part, IngotSink bytes);

/* ---- debug.cpp: compile units ---- */

typedef struct {
  /* A variable in several pieces has an entry, with the same variable, for each. */
  LLVMMetadataRef unit, entry, variable;
  /* The subprogram of a function's static variable, or null. */
  LLVMMetadataRef scope;
} IngotDebugVariable;

typedef struct {
  LLVMMetadataRef type, scope;
  IngotStr identifier, name, file;
  /* Whether only namespaces and named classes enclose it. */
  bool has_qualified_name;
} IngotDebugClass;

/* The classes, structures and unions that the module defines under a link-wide identifier. */
void ingot_debug_classes(LLVMModuleRef module, IngotSink debug_classes);
bool ingot_debug_is_full_cxx(LLVMMetadataRef unit);
void ingot_debug_units(LLVMModuleRef module, IngotSink metadata);
void ingot_debug_variables(LLVMModuleRef module, IngotSink debug_variables);
/* The source variables that a global holds. */
void ingot_debug_descriptions(LLVMValueRef variable, IngotSink metadata);
/* The compile unit of a function, or null. */
LLVMMetadataRef ingot_debug_unit_of(LLVMValueRef function);
/* The checksum of a unit's own source file, in hexadecimal. May be empty. */
IngotStr ingot_debug_checksum(LLVMMetadataRef unit);
/* Adds to llvm.dbg.cu each unit that the module reaches and does not list. */
void ingot_debug_list_reached_units(LLVMModuleRef module);

#ifdef __cplusplus
}
#endif
#endif
