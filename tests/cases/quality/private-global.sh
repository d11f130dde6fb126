#!/bin/bash
# A loop over a global whose address is never taken is vectorised, wherever the global's other users land.
# matrix: full thin default split
source "$TESTS/prelude.sh"

cat > drain.c <<'EOF'
int total;
__attribute__((noinline)) void drain(int *p, int n) { for (int i = 0; i < n; i++) { total += p[i]; p[i] = 0; } }
__attribute__((noinline)) int drained(void) { return total; }
EOF
cat > main.c <<'EOF'
#include <stdio.h>
void drain(int *, int);
int drained(void);
int cells[64] = {40, 2};
int main(int argc, char **argv) { drain(cells, 63 + argc); printf("%d\n", drained()); }
EOF
$CC -O2 -c $LTO drain.c main.c
$LINK main.o drain.o -Wl,-u,drain,-u,drained -o prog
[[ $(./prog) == 42 ]]
llvm-objdump -d --disassemble-symbols=drain prog > drain.s
grep -q paddd drain.s
