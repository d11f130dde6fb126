#!/bin/bash
# Plain clang needs one flag, takes options from INGOT_OPTIONS, and prints nothing.
# matrix: full thin
source "$TESTS/prelude.sh"

write_program
$CC -O2 $LTO -fuse-ld=ingot main.c answer.c -o prog > output 2>&1
check_program prog
prints '' cat output

$CC -O2 $LTO -c main.c answer.c
INGOT_OPTIONS='jobs=1 save-temps' $CC -O2 $LTO -fuse-ld=ingot main.o answer.o -o prog
[[ -s prog.resolution.txt ]]
