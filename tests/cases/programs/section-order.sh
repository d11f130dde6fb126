#!/bin/bash
# Variables keep their order in a section that a pragma, asm or a linker script fills.
# matrix: full thin default split
source "$TESTS/prelude.sh"

cat > main.c <<'EOF'
#include <stdio.h>
#define KEPT __attribute__((used, retain))
#define APART __attribute__((noinline)) void
__asm__(".pushsection table, \"awR\"\n.long 1\n.popsection");
#pragma clang section data="table"
KEPT int two = 1, three = 2;
#pragma clang section data=""
KEPT __attribute__((section(".part.z"))) int four = 3;
KEPT __attribute__((section(".part.a"))) int five = 4;
APART bump_five(void) { five++; }
APART bump_four(void) { four++; }
APART bump_three(void) { three++; }
APART bump_two(void) { two++; }
extern volatile int __start_table[], __stop_table[], parts[];
int main(void) {
  bump_five(), bump_four(), bump_three(), bump_two();
  for (volatile int *at = __start_table; at < __stop_table; at++) printf("%d", *at);
  printf("%d%d\n", parts[0], parts[1]);
}
EOF
echo 'SECTIONS { .parts : { parts = .; *(.part.*) } } INSERT AFTER .data;' > script
$LINK -fuse-ld=ingot-bfd -Wl,-T,script main.c -o prog
prints 12345 ./prog
