#!/bin/bash
# Weak definitions yield to strong ones in bitcode or native code, the first of two weak ones wins, and a missing one is null.
# matrix: all
source "$TESTS/prelude.sh"

cat > defaults.c <<'EOF'
__attribute__((weak)) int from_bitcode(void) { return 1; }
__attribute__((weak)) int from_native(void) { return 2; }
__attribute__((weak)) int first_weak(void) { return 3; }
__attribute__((weak)) int limit = 4;
/* The alias keeps naming this file's body even though the weak symbol is overridden. */
static int own_body(void) { return 5; }
int replaced(void) __attribute__((weak, alias("own_body")));
int original(void) __attribute__((alias("own_body")));
int sum(void) { return from_bitcode() + from_native() + first_weak() + limit; }
EOF
cat > strong.c <<'EOF'
int from_bitcode(void) { return 1000; }
__attribute__((weak)) int first_weak(void) { return 9; }
int replaced(void) { return 6; }
EOF
cat > native.c <<'EOF'
int from_native(void) { return 200; }
int limit = 40;
EOF
cat > main.c <<'EOF'
#include <stdio.h>
int absent(void) __attribute__((weak));
int sum(void), replaced(void), original(void);
int main(void) { printf("%d %d %d %d\n", sum(), absent ? absent() : -1, replaced(), original()); }
EOF
$CC -O2 -c $LTO defaults.c strong.c main.c
$CC -O2 -c native.c
$LINK main.o defaults.o strong.o native.o -o prog
./prog > got
echo '1243 -1 6 5' | diff - got
