#!/bin/bash
# LLVM 23 expands memcmp among the function passes, where clang 22 left it to code generation.
# A function that skips those passes still has it expanded.
# matrix: full thin default split
# engines: 23
source "$TESTS/cases/engines/both.bash"

cat > main.c <<'SOURCE'
#include <string.h>
struct Name { int a, b, c, d; };
char left[24], right[24];
__attribute__((noinline)) int is_equal(const char *a, const char *b) { return memcmp(a, b, 24) == 0; }
// Its loop shows the optimisation level, without which no function skips passes.
__attribute__((noinline)) void fill(volatile char *text, int count) { while (count--) text[count] = 1; }
int main(int argc, char **argv) { fill(left, argc); return is_equal(left, right); }
SOURCE
$OLD_CC -O2 -c $LTO main.c
holds 'call.*@(bcmp|memcmp)' llvm-dis main.o -o -
$LINK main.o $(opt llvm-version=23) -Wl,--export-dynamic -o prog
./prog
code_of is_equal prog > code
lacks 'call|jmp' code
