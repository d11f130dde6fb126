#!/bin/bash
# The code behind a library's own `calloc` is not turned into a call to `calloc`.
# matrix: full thin split
source "$TESTS/prelude.sh"

cat > allocator.c <<'END'
#include <string.h>
size_t product(size_t, size_t);
static _Alignas(16) char pool[1 << 20];
static size_t used;
__attribute__((noinline)) void *take(size_t size) { void *block = pool + used; used += (size + 15) & ~15; return block; }
void *malloc(size_t) __attribute__((weak, alias("take")));
__attribute__((noinline)) void *zeroed(size_t count, size_t size) {
  size_t total = product(count, size);
  void *block = malloc(total);
  if (block) memset(block, 0, total);
  return block;
}
void *take_zeroed(size_t count, size_t size) { return zeroed(count, size); }
void *calloc(size_t, size_t) __attribute__((weak, alias("take_zeroed")));
void free(void *block) {}
END
echo '__attribute__((visibility("hidden"))) unsigned long product(unsigned long a, unsigned long b) { return a * b; }' > product.c
echo '#include <stdlib.h>
int main(int n, char **v) { int *volatile block = calloc(n, 4); return *block; }' > main.c
$LINK -fPIC -shared allocator.c product.c -o allocator.so
$CC main.c ./allocator.so -o prog
timeout 10 ./prog
