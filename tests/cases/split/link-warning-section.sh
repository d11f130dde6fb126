#!/bin/bash
# A `.gnu.warning.NAME` section does not warn about references from its own file.
# matrix: full thin gold bfd mold
source "$TESTS/prelude.sh"

print_padding_functions padding > padding.h
cat > library.c <<'EOC'
__attribute__((used, section(".gnu.warning.open_legacy"))) static const char message[] = "open_legacy is deprecated";
__attribute__((noinline)) int open_legacy(int flags) { return flags + 1; }
#include "padding.h"
int open_default(int flags) { return open_legacy(flags) * 2; }
EOC
$CC -O2 -fPIC -c $LTO library.c
link_split $LINK -shared library.o -Wl,--fatal-warnings -o library.so
