#!/bin/bash
# A command line too long to execute reaches the linker whole, and leaves no file behind.
# matrix: gold bfd mold
source "$TESTS/prelude.sh"

write_program
odd=$'it\'s a "file" \\ \xff.o'
$CC -O2 -c $LTO answer.c -o "$odd"
$CC -O2 -c $LTO main.c
# The kernel allows arguments a quarter of the stack limit.
ulimit -s 4096
long=$(printf 'x%.0s' {1..2000})
for number in {1..600}; do echo "-Wl,-u,$long$number"; done > arguments
before=$(ls -A)
$LINK @arguments main.o "$odd" -o prog
prints "$before" ls -A --ignore=prog
check_program prog
