#!/bin/bash
# The level reaches the optimiser and the code generator, and each can be set apart.
# matrix: full thin
source "$TESTS/prelude.sh"

write_program
echo 'void scale(float *restrict a, float *restrict b, int n) { for (int i = 0; i < n; i++) a[i] += b[i]; }' > loop.c
$CC -O2 -c $LTO main.c answer.c
# As -O1 leaves it: simplified, but not vectorised.
$CC -O1 -S -emit-llvm loop.c -o - | sed 's/, !llvm.loop ![0-9]*//' > loop.ll
assemble loop.ll loop.o
link() { $LINK main.o answer.o loop.o -Wl,--export-dynamic-symbol=scale,-u,scale $(opt "$@") -o prog && prints 42 ./prog; }
for options in O0 codegen-only lto-newpm-passes=globaldce; do
  link $options
  holds 'call.*<answer' code_of main prog
done
for options in O2 O3 new-pass-manager 'lto-newpm-passes=cgscc(inline)'; do
  link "$options"
  omits answer code_of main prog
done

link O2
holds addps code_of scale prog
mv output optimised
link O2 vectorize=false
omits addps code_of scale prog
if [[ $MODE == thin ]]; then
  link O1
  omits addps code_of scale prog
  link O1 vectorize=true
  holds addps code_of scale prog
fi
link O2 lto-CGO0
holds addps code_of scale prog
if cmp -s output optimised; then fail 'lto-CGO0 changed nothing'; fi
