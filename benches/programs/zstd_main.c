/* Compresses generated text with every strategy, and decompresses it again. */
#include "checksum.h"
#include "zstd.h"
#include <stdio.h>
#include <string.h>

enum { SIZE = 400000 };
static char text[SIZE + 64], packed[ZSTD_COMPRESSBOUND(SIZE)], unpacked[SIZE];

static void generate(void) {
  static const char *const words[] = {"link",   "time",    "module", "symbol", "inline", "cache",
                                      "object", "section", "thread", "split",  "merge"};
  uint32_t seed = 1;
  for (size_t at = 0; at < SIZE;) {
    seed = seed * 1664525u + 1013904223u;
    const char *word = words[(seed >> 16) % (sizeof words / sizeof *words)];
    at += seed >> 29 ? sprintf(text + at, "%s ", word)
                     : sprintf(text + at, "%s=%u\n", word, seed >> 8 & 1023);
  }
}

int main(void) {
  static const int levels[] = {-3, 1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 19};
  generate();
  for (size_t i = 0; i < sizeof levels / sizeof *levels; i++) {
    /* The slow levels get less text, so that no one strategy is the whole workload. */
    size_t size = levels[i] > 12 ? SIZE * 3 / 4 : SIZE;
    size_t packed_size = ZSTD_compress(packed, sizeof packed, text, size, levels[i]);
    if (ZSTD_isError(packed_size))
      return 1;
    for (int round = 0; round < 8; round++)
      if (ZSTD_decompress(unpacked, SIZE, packed, packed_size) != size ||
          memcmp(text, unpacked, size))
        return 2;
    printf("level %d: %zu bytes, %08x\n", levels[i], packed_size,
           checksum(1, packed, packed_size));
  }
  return 0;
}
