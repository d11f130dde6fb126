#!/bin/bash
# Two modules can include a header that defines an assembler macro at file scope.
# matrix: full thin gold bfd mold default split
source "$TESTS/prelude.sh"

cat > increment.h <<'EOF'
__asm__(".macro add_constant amount, target\naddl $\\amount, \\target\n.endm");
EOF
cat > left.c <<'EOF'
#include "increment.h"
__attribute__((noinline)) int add_three(int value) { __asm__("add_constant 3, %0" : "+r"(value)); return value; }
EOF
cat > right.c <<'EOF'
#include "increment.h"
__attribute__((noinline)) int add_five(int value) { __asm__("add_constant 5, %0" : "+r"(value)); return value; }
EOF
cat > main.c <<'EOF'
int printf(const char *, ...), add_three(int), add_five(int);
int main(int argc, char **argv) { printf("%d %d\n", add_three(argc), add_five(argc)); }
EOF
$CC -O2 -c $LTO left.c right.c main.c
$LINK main.o left.o right.o -o prog
./prog > actual
echo '4 6' | diff - actual
