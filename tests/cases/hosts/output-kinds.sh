#!/bin/bash
# Position-dependent, PIE, static, static PIE and shared outputs all run, with inlining across files.
# matrix: full thin gold bfd mold latest
source "$TESTS/prelude.sh"

write_program
$CC -O2 -c $LTO -fPIC main.c answer.c
kinds=('EXEC -no-pie' 'DYN -pie' 'EXEC -static')
[[ $LINKER == gold ]] || kinds+=('DYN -static-pie')
for kind in "${kinds[@]}"; do
  # With or without LTO, mold 2.40's static PIE crashes if it overwrote another kind of output.
  rm -f prog
  $LINK ${kind#* } main.o answer.o -o prog
  holds "Type: +${kind% *}" llvm-readelf -h prog
  prints 42 ./prog
  omits answer code_of main prog
done
$LINK -shared answer.o -o libanswer.so
$LINK main.o ./libanswer.so -o prog
prints 42 ./prog
