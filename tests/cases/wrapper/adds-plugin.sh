#!/bin/bash
# Bitcode links even when the link line has no -flto, and native code links as ever.
# matrix: full thin gold bfd mold
source "$TESTS/prelude.sh"

write_program
$CC -O2 -c $LTO main.c answer.c
$CC -fuse-ld=ingot-$LINKER main.o answer.o -o prog > output 2>&1
check_program prog
prints '' cat output
$CC -O2 -fuse-ld=ingot-$LINKER main.c answer.c -o native
prints 42 ./native
