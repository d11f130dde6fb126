#!/bin/bash
# Adding -Wl,-plugin leaves LLVMgold in charge, and Ingot warns with the right flag.
# matrix: gold bfd
source "$TESTS/prelude.sh"

write_program
$CC -O2 $LTO -fuse-ld=$LINKER -Wl,-plugin,"$PLUGIN" main.c answer.c -o prog > output 2>&1
grep -F -- -fuse-ld=ingot output
prints 42 ./prog
