#!/bin/bash
# Bitcode newer than every engine is refused with its name, both versions and the remedy.
# matrix: gold bfd mold
source "$TESTS/prelude.sh"

write_program
$CC -O2 -c $LTO main.c answer.c
# The identification block spells its producer in six bits a letter. This turns LLVM2x into LLVM4x.
read -r byte < <(od -An -tu1 -j19 -N1 answer.o)
printf '%b' "\\x$(printf %x $((byte ^ 128)))" | dd of=answer.o bs=1 seek=19 conv=notrunc status=none
read -r byte < <(od -An -tu1 -j20 -N1 answer.o)
printf '%b' "\\x$(printf %x $((byte ^ 3)))" | dd of=answer.o bs=1 seek=20 conv=notrunc status=none
holds 'LLVM4[0-9]\.' llvm-bcanalyzer --dump answer.o
newest=$(ingot --version | grep -oE '[0-9]+\)$' | tr -d ')')
fails_with "answer.o.* from LLVM 4[0-9]\..* uses LLVM $newest\..*compile the file with" $LINK main.o answer.o -o prog
[[ ! -e prog ]]
