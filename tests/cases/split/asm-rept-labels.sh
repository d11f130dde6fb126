#!/bin/bash
# C code may use local labels that `.rept` numbers with `\+`.
# matrix: full thin gold bfd mold
source "$TESTS/prelude.sh"

print_padding_functions padding > padding.h
cat > main.c <<'EOC'
__asm__(".pushsection .rodata\n.rept 2\nentry\\+: .long 7 + \\+\n.endr\n.popsection");
extern const int entry0, entry1;
__attribute__((noinline)) int get_first(void) { return entry0; }
#include "padding.h"
int main(void) { return get_first() + entry1 != 15; }
EOC
$CC -O2 -c $LTO main.c
link_split $LINK main.o -o prog
./prog
