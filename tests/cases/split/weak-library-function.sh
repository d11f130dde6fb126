#!/bin/bash
# A library function that is declared weak stays weak when code generation calls it from another partition.
# matrix: full thin
source "$TESTS/prelude.sh"

cat > library.c <<'SOURCE'
__attribute__((weak)) void *memcpy(void *, const void *, unsigned long);
struct block { char bytes[4096]; };
void copy_block(struct block *target, const struct block *source) { *target = *source; }
int has_memcpy(void) { void *volatile address = memcpy; return address != 0; }
SOURCE
$CC -O2 -fPIC -c $LTO library.c
link_split $LINK -shared -nostdlib library.o $(opt split-size=1) -o library.so
holds ' w memcpy' llvm-nm -D library.so
