#!/bin/bash
# LLVMgold is replaced inside nested response files, whose odd names survive.
# matrix: gold bfd mold
source "$TESTS/prelude.sh"

write_program
odd=$'it\'s a "file" \\ \xff.o'
$CC -O2 -c $LTO answer.c -o "$odd"
printf '%s\n' $'it\\\'s\\ a\' "file" \'\\\\" \xff".o' > 'inner list'
echo "-plugin '$LLVMGOLD' -plugin-opt=O2 '@inner list'" > outer
$CC -O2 -c $LTO main.c
$CC -fuse-ld=ingot-$LINKER main.o -Wl,@outer -o prog
check_program prog

echo @loop > loop
fails_with 'loop: response files nest more than 64 deep' ld.ingot-$LINKER @loop
fails_with absent $LINK main.o "$odd" -Wl,@absent
