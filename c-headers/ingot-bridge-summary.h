/* Edits to the combined index and to the import lists of the thin link. */
#ifndef INGOT_BRIDGE_SUMMARY_H
#define INGOT_BRIDGE_SUMMARY_H

#include "ingot-bridge.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The identifiers of two modules. */
typedef struct {
  IngotStr destination;
  IngotStr source;
} IngotImportEdge;

/* Removes all that each edge's destination imports from its source. */
void ingot_thin_remove_imports(IngotIndex *index, const IngotImportEdge *edges, size_t count);

/* Points each null reference of a summary at `guid`. */
void ingot_index_replace_null_references(IngotIndex *index, uint64_t guid);

#ifdef __cplusplus
}
#endif

#endif
