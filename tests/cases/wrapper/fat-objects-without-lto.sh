#!/bin/bash
# Without -flto on the link line, fat objects are native code, also members that are extracted late.
# matrix: gold bfd mold latest
source "$TESTS/prelude.sh"

write_program
$CC -O2 -c -flto -ffat-lto-objects main.c answer.c
$CC -fno-lto -fuse-ld=ingot-$LINKER main.o answer.o -o prog
prints 42 ./prog
holds 'call.*<answer' code_of main prog

write_division_program
$CC -O2 -c -flto -ffat-lto-objects divide.c
$CC -O2 -c -flto main.c
$AR rcs libdivide.a divide.o
$LINK main.o libdivide.a $(opt no-fat-lto-objects) -o prog
prints 77 ./prog
$LINK main.o libdivide.a -o prog
prints 77 ./prog
