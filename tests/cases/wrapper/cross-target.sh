#!/bin/bash
# For another architecture the wrapper runs the cross linker.
# matrix: full thin gold bfd mold
source "$TESTS/prelude.sh"

write_program
$LINK --target=aarch64-linux-gnu -static main.c answer.c -o prog
prints 42 qemu-aarch64 ./prog

# The link starts with bitcode, so only -m tells the target.
echo 'void _start(void) { __asm__("mov x0, 0; mov x8, 93; svc 0"); }' > start.c
$LINK --target=aarch64-linux-gnu -nostdlib -static start.c -o prog
qemu-aarch64 ./prog
