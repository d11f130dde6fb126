/* The index-wide values that a backend reads and that LLVM's own cache key omits. */
#ifndef INGOT_BRIDGE_KEYS_H
#define INGOT_BRIDGE_KEYS_H

#include "ingot-bridge.h"

#ifdef __cplusplus
extern "C" {
#endif

uint64_t ingot_index_get_flags(const IngotIndex *index);
uint64_t ingot_index_get_block_count(const IngotIndex *index);

#ifdef __cplusplus
}
#endif

#endif
