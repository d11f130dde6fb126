// The index-wide values that cache keys cover.
#include "index.h"
#include "ingot-bridge-keys.h"

uint64_t ingot_index_get_flags(const IngotIndex *index) { return index->summaries->getFlags(); }

uint64_t ingot_index_get_block_count(const IngotIndex *index) {
  return index->summaries->getBlockCount();
}
