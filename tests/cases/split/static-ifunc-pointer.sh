#!/bin/bash
# A static multiversioned function has one address, in data and in code.
# matrix: full thin gold bfd mold
source "$TESTS/prelude.sh"

print_padding_functions padding > padding.h
cat > main.c <<'EOC'
__attribute__((target_clones("default", "avx2"))) static int double_value(int value) { return 2 * value; }
int (*volatile callback)(int) = double_value;
__attribute__((noinline)) int is_default_callback(void) { return callback == double_value; }
#include "padding.h"
int main(void) { return !(is_default_callback() && callback == double_value); }
EOC
$CC -O2 -c main.c -o native.o
$CC -fuse-ld="$LINKER" native.o -o native
./native || skip "$LINKER gives two addresses without LTO"
$CC -O2 -c $LTO main.c
link_split $LINK main.o -o prog
./prog
