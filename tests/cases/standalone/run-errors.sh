#!/bin/bash
# `ingot run` refuses wrong resolutions, and flags that it cannot honour.
source "$TESTS/prelude.sh"

write_program
$CC -O2 -c $LTO answer.c
good=(answer.o '-r=answer.o,answer,px' -o out)
fails_with 'missing symbol resolution for answer.o,answer' ingot run answer.o -o out
fails_with 'unused symbol resolution for answer.o,other' ingot run "${good[@]}" -r=answer.o,other,p
fails_with 'invalid character q' ingot run answer.o -r=answer.o,answer,q -o out
fails_with 'invalid resolution .other.o' ingot run "${good[@]}" -r=other.o,answer,p
fails_with 'no output' ingot run answer.o
fails_with '-o needs a value' ingot run answer.o -o
fails_with 'answer.c: not LLVM bitcode' ingot run answer.c -o out
fails_with 'between 0 and 3' ingot run "${good[@]}" -O7
for flag in -filetype=null -validate-all-vtables-have-type-infos -no-such-flag -save-temps=maybe \
  -time-trace-file=trace -enable-merge-functions; do
  fails_with "${flag%=*}" ingot run "${good[@]}" "$flag"
done
fails_with 'obj-path= is only for a linker' ingot run "${good[@]}" --plugin-opt=obj-path=x
prints '' find . -name 'out*'
