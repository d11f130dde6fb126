#!/bin/bash
# Unified bitcode goes the way that the options say, and a fat object is linked as bitcode unless they forbid it.
# matrix: gold bfd latest
source "$TESTS/prelude.sh"

write_program
$CC -O2 -c -flto=thin -funified-lto main.c answer.c
link() { rm -f prog.lto.o*; $LINK main.o answer.o $(opt save-temps=prelink "$@") -o prog && check_program prog && echo prog.lto.o*; }
prints prog.lto.o link unifiedlto
prints 'prog.lto.o1 prog.lto.o2' link unifiedlto thinlto
$CC -O2 -c -flto answer.c
fails_with 'answer.o.*-funified-lto' $LINK main.o answer.o $(opt unifiedlto) -o prog

$CC -O2 -c -flto -ffat-lto-objects answer.c
$CC -O2 -c -flto main.c
prints prog.lto.o link
$LINK main.o answer.o $(opt no-fat-lto-objects) -o native
holds 'call.*<answer' code_of main native
INGOT_OPTIONS=no-fat-lto-objects $LINK main.o answer.o -o prog
cmp native prog
