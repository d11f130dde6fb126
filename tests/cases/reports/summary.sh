#!/bin/bash
# summary gives the phases, the slowest modules and functions, the peak memory and the state of the cache.
# matrix: full thin
source "$TESTS/prelude.sh"

write_program
echo 'void slow(volatile int *p) { TIMES(TIMES(TIMES(*p ^= 3;))) }' > slow.c
$CC -O2 -c $LTO '-DTIMES(x)=x x x x x x x x' main.c answer.c slow.c
$LINK main.o answer.o slow.o -Wl,-u,slow $(opt summary) -o prog 2> report
FileCheck --input-file=report --check-prefixes=CHECK,${MODE^^} <(
  cat <<'EOF'
CHECK: LTO took {{[0-9.]+}} s on LLVM {{[0-9.]+}}, and the process peaked at {{[1-9][0-9]+}} MiB
FULL: s  Merge
THIN: s  Thin link
CHECK: s  Optimise
CHECK: s  Generate code
CHECK: Slowest modules:
FULL: s  ld-temp.o
THIN: s  slow.o
CHECK: Slowest functions:
CHECK: s  slow
CHECK: Cache: not in use
EOF
)
