#!/bin/bash
# Two weak definitions compare equal when the program overrides both with one function.
# matrix: full thin gold bfd mold
source "$TESTS/prelude.sh"

print_padding_functions padding > padding.h
cat > library.c <<'EOC'
int get_offset(void);
__attribute__((weak)) int read_hook(void) { return 1; }
__attribute__((weak)) int write_hook(void) { return 2; }
#include "padding.h"
int has_single_hook(void) { return get_offset() + (read_hook == write_hook); }
EOC
echo '__attribute__((visibility("hidden"))) int get_offset(void) { return 0; }' > offset.c
cat > main.c <<'EOC'
int has_single_hook(void);
int read_hook(void) { return 3; }
int write_hook(void) __attribute__((alias("read_hook")));
int main(void) { return !has_single_hook(); }
EOC
$CC -O2 -fPIC -c $LTO library.c offset.c
link_split $LINK -shared library.o offset.o -o library.so
$CC -O2 -fuse-ld="$LINKER" main.c ./library.so -o prog
./prog
