#!/bin/bash
# The example of the Rust library links a program, and its hook and its pass both run.
# matrix: full thin
# engines: 22
source "$TESTS/prelude.sh"

example=$TARGET_DIR/release/examples/link
[[ -x $example ]] || skip 'build it with: cargo build --release --examples'
write_program
$CC -O2 -c $LTO main.c answer.c
holds "^${MODE^}LtoPostLink at O2" $example main.o answer.o
grep -E 'task [01] compiles 1 functions' output
$CC lto.*.o -o prog
check_program prog
