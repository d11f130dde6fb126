/* The bridge's step for files of remarks. See ingot-bridge.h. */
#ifndef INGOT_BRIDGE_REMARKS_H
#define INGOT_BRIDGE_REMARKS_H

#include "ingot-bridge.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Writes one file in the bitstream format that has the remarks of all `files`. */
LLVMErrorRef ingot_remarks_link(const IngotStr *files, size_t count, IngotSink bytes);

#ifdef __cplusplus
}
#endif
#endif
