/* The properties of a compile unit that decide how its DWARF is merged. */
#ifndef INGOT_BRIDGE_DEBUG_H
#define INGOT_BRIDGE_DEBUG_H

#include "ingot-bridge.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  IngotStr file_name, directory, producer;
  /* Whether its name table kind is Default or Apple, which can yield .debug_names. */
  bool requests_name_index;
  /* Whether it yields a line table but no DIEs. */
  bool is_directives_only;
} IngotDebugUnit;

IngotDebugUnit ingot_debug_describe_unit(LLVMMetadataRef unit);
void ingot_debug_set_producer(LLVMMetadataRef unit, IngotStr producer);
/* The subprogram that a static variable is local to. Null for any other node. */
LLVMMetadataRef ingot_debug_get_enclosing_subprogram(LLVMMetadataRef node);
/* Attaches to a function declaration a copy of its subprogram, if it has one, with this name. */
void ingot_debug_set_linkage_name(LLVMValueRef function, IngotStr name);

#ifdef __cplusplus
}
#endif

#endif
