#!/bin/bash
# A constant and a pure function from another file still simplify their users, though nothing is inlined.
# matrix: full thin default split
source "$TESTS/prelude.sh"

cat > facts.c <<'EOF'
#define STEP x *= 0x9e3779b1; x ^= (unsigned)x >> 15;
#define SEVEN STEP STEP STEP STEP STEP STEP STEP
int width = 4096;
int mix(int x) { SEVEN SEVEN SEVEN SEVEN return x; }
EOF
cat > users.c <<'EOF'
extern int width;
int mix(int);
__attribute__((noinline)) void clear(int *p) { for (int i = 0; i < width; i++) p[i] = 0; }
__attribute__((noinline)) int twice(int k) { return mix(k) + mix(k); }
EOF
cat > main.c <<'EOF'
#include <stdio.h>
void clear(int *);
int twice(int);
int cells[4096] = {1};
int main(int argc, char **argv) { clear(cells); printf("%d %d\n", cells[argc - 1], twice(argc) & 1); }
EOF
$CC -O2 -fwrapv -c $LTO facts.c users.c main.c
$LINK main.o users.o facts.o -Wl,-u,clear,-u,twice,-u,mix -o prog
[[ $(./prog) == "0 0" ]]
llvm-objdump -d --disassemble-symbols=clear prog > clear.s
llvm-objdump -d --disassemble-symbols=twice prog > twice.s
[[ $LTO == -flto ]] || grep -q memset clear.s  # regular LTO has no pass that makes a memset
(( $(grep -c '<mix' twice.s) <= 1 ))
