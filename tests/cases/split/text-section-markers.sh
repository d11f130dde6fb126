#!/bin/bash
# Labels that asm puts around a named text section enclose its functions.
# matrix: full thin gold bfd mold
source "$TESTS/prelude.sh"

print_padding_functions padding > padding.h
cat > main.c <<'EOC'
__asm__(".pushsection .text.region, 0, \"ax\"\nregion_start:\n.popsection\n"
        ".pushsection .text.region, 1, \"ax\"\nregion_end:\n.popsection");
extern const char region_start[], region_end[];
__attribute__((section(".text.region"), noinline)) int add_one(int value) { return value + 1; }
int (*volatile callback)(int) = add_one;
#include "padding.h"
int main(void) {
  unsigned long address = (unsigned long)callback;
  return !((unsigned long)region_start <= address && address < (unsigned long)region_end);
}
EOC
$CC -O2 -c $LTO main.c
link_split $LINK main.o -o prog
./prog
