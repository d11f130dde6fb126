/* FNV-1a, so that a driver prints one number for a long result. */
#pragma once

#include <stddef.h>
#include <stdint.h>

static inline uint32_t checksum(uint32_t hash, const void *data, size_t size) {
  for (size_t i = 0; i < size; i++)
    hash = (hash ^ ((const unsigned char *)data)[i]) * 16777619u;
  return hash;
}
