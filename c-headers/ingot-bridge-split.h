/* Steps that splitting needs, so that a partition compiles as it would in the whole module. */
#ifndef INGOT_BRIDGE_SPLIT_H
#define INGOT_BRIDGE_SPLIT_H

#include "ingot-bridge.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  bool function_sections;
  bool data_sections;
  bool unique_section_names;
} IngotSectionOptions;

IngotSectionOptions ingot_machine_get_section_options(const IngotMachine *machine);
void ingot_machine_set_section_options(IngotMachine *machine, IngotSectionOptions options);

bool ingot_global_is_interposable(LLVMValueRef global);
bool ingot_global_is_dso_local(LLVMValueRef global);
bool ingot_function_has_address_taken(LLVMValueRef function);
bool ingot_function_only_reads_memory(LLVMValueRef function);
/* Whether its name and its type are those of a library function. */
bool ingot_function_has_library_prototype(LLVMValueRef function);
/* Redirects direct calls to a new private alias. The verifier rejects that for a declaration. */
void ingot_function_call_through_alias(LLVMValueRef function);
/* The initialiser if it is `ConstantData`, which lives as long as its context; otherwise null. */
LLVMValueRef ingot_variable_get_plain_initializer(LLVMValueRef variable);

/* Moves each array of numbers that is the initialiser, or a field of it, into a metadata string.
 * Bitcode stores those as blobs, and arrays one element at a time. */
void ingot_variable_pack_arrays(LLVMValueRef variable);
/* Undoes that for every variable. */
void ingot_module_unpack_arrays(LLVMModuleRef module);
/* Replaces the declarations that stand in for the aliases and ifuncs that a part defines. */
void ingot_part_restore_indirects(LLVMModuleRef module);

/* The symbols that the target's parser finds in the module's asm, each ended by a zero byte. */
void ingot_module_parse_asm_symbols(LLVMModuleRef module, IngotSink bytes);

typedef struct {
  LLVMValueRef caller;
  LLVMValueRef callee;
  uint64_t weight;
} IngotCallEdge;

/* The entries of the `CG Profile` flag whose functions still exist, as IngotCallEdge. */
void ingot_module_get_call_graph_profile(LLVMModuleRef module, IngotSink edges);

/* Computes GlobalsAA, which passes use only if it is cached. */
void ingot_pipeline_compute_globals_aa(IngotPipeline *pipeline);

#ifdef __cplusplus
}
#endif
#endif
