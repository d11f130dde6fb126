#!/bin/bash
# The entry point and the symbols that -u, -init and -fini name survive, though no code refers to them.
# matrix: full thin gold bfd mold latest
source "$TESTS/prelude.sh"

cat > start.c <<'EOF'
static void leave(long status) { __asm__ volatile("syscall" : : "a"(60), "D"(status)); }
void _start(void) { leave(0); }
void begin(void) { leave(7); }
int needed(void) { return 1; }
int unneeded(void) { return 2; }
EOF
$CC -O2 -c $LTO start.c
$LINK -nostdlib -static start.o -Wl,-u,needed -o prog
./prog
holds ' [Tt] needed' llvm-nm prog
lacks unneeded output
$LINK -nostdlib -static start.o -Wl,-e,begin -o prog
status=0
./prog || status=$?
((status == 7))

cat > hooks.c <<'EOF'
#include <stdio.h>
void first(void) { printf("first "); }
void last(void) { puts("last"); }
int main(void) { printf("main "); }
EOF
$LINK hooks.c -Wl,-init,first,-fini=last -o prog
prints 'first main last' ./prog
