#!/bin/bash
# AddressSanitizer accepts a sound program, and names the global that a faulty one overruns.
# matrix: full thin default split
source "$TESTS/prelude.sh"

cat > unit.c <<'EOF'
static int cells[4] = {40};
__attribute__((noinline)) static int at(int n) { return cells[n]; }
int ENTRY(int n) { cells[1]++; return at(n) + "ab"[n & 1] - 'a'; }
EOF
cat > main.c <<'EOF'
#include <stdio.h>
int left(int), right(int);
int main(int argc, char **argv) { printf("%d\n", left(argc - 1) + right(argc * argc)); }
EOF
for name in left right; do $CC -O2 -c $LTO -fsanitize=address -DENTRY=$name unit.c -o $name.o; done
$LINK -fsanitize=address -Wl,--gc-sections main.c left.o right.o -o prog
export ASAN_OPTIONS=detect_leaks=0:symbolize=0
prints 42 ./prog
fails_with "0 bytes after global variable 'cells'" ./prog overrun
