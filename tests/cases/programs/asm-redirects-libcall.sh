#!/bin/bash
# Asm that renames a runtime function reaches the calls that code generation makes in every function.
# matrix: full thin default split
source "$TESTS/prelude.sh"

cat > main.c <<'EOF'
#include <stdio.h>
__asm__("memmove = counted_move");
volatile int moves;
char text[64] = "text";
__attribute__((used)) void *counted_move(void *to, const void *from, unsigned long n) { moves++; return to; }
__attribute__((noinline)) void left(int n) { __builtin_memmove(text, text + 1, n); }
__attribute__((noinline)) void right(int n) { __builtin_memmove(text + 1, text, n); }
int main(int argc, char **argv) { left(argc); right(argc); printf("%d\n", moves); }
EOF
$LINK main.c -o prog
prints 2 ./prog
