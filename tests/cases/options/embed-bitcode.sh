#!/bin/bash
# -lto-embed-bitcode= embeds the module from before or after optimisation.
# matrix: full thin
source "$TESTS/prelude.sh"

write_program
$CC -O2 -c $LTO main.c answer.c
object=prog.lto.o
[[ $MODE == full ]] || object+=1
embedded() {
  $LINK main.o answer.o $(opt save-temps=prelink "$@") -o prog
  llvm-objcopy --dump-section .llvmbc=embedded.bc $object /dev/null && llvm-dis embedded.bc -o -
}
holds 'call.*@answer' embedded -lto-embed-bitcode=post-merge-pre-opt
holds 'define.*@main' embedded -lto-embed-bitcode=optimized
lacks 'call.*@answer' output
fails_with "'.llvmbc' not found" embedded -lto-embed-bitcode=optimized -lto-embed-bitcode=none

[[ $MODE == thin ]] || exit 0
for option in -thinlto-assume-merged{,=true}; do
  $LINK main.o answer.o $(opt $option) -o prog
  holds 'call.*<answer' code_of main prog
done
$LINK main.o answer.o $(opt -thinlto-assume-merged=false) -o prog
check_program prog
