#!/bin/bash
# Compiling an object's .llvmbc with the options in its .llvmcmd gives the same machine code.
# matrix: full thin
source "$TESTS/prelude.sh"

write_program
cat >> answer.c <<'SOURCE'
int table[512];
__attribute__((used)) int sum(int n) { for (int i = 0; i < 512; i++) n += table[i] += i; return n; }
SOURCE
$CC -O2 -c $LTO main.c answer.c

# same_again OBJECT
same_again() {
  llvm-objcopy --dump-section .llvmbc=module.bc --dump-section .llvmcmd=command "$1" /dev/null
  xargs -0 -a command ingot backend module.bc -o again.o
  objdump -dr "$1" | tail -n +4 > code
  grep -E '<(main|sum)>:' code
  objdump -dr again.o | tail -n +4 | diff code -
}

for options in O1 O2 O3,-plugin-opt=-unroll-threshold=0,-plugin-opt=vectorize=false; do
  rm -f kept*
  $LINK main.o answer.o -o prog -Wl,-plugin-opt=$options \
    -Wl,-plugin-opt=-lto-embed-bitcode=post-merge-pre-opt,-plugin-opt=obj-path=kept
  if [[ $MODE == full ]]; then objects=(kept); else objects=(kept1 kept2); fi
  for object in "${objects[@]}"; do same_again "$object"; done
done

if [[ $MODE == thin ]]; then
  $LINK main.o answer.o -o prog -Wl,-plugin-opt=thinlto-index-only
  backend=(ingot backend main.o -fthinlto-index=main.o.thinlto.bc -o native.o)
  "${backend[@]}" -O3 -mllvm -lto-embed-bitcode=post-merge-pre-opt
  same_again native.o
  "${backend[@]}" -mllvm -lto-embed-bitcode=optimized
  readelf -SW native.o > sections
  grep -F .llvmbc sections
  lacks llvmcmd sections
fi
