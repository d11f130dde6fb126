#!/bin/bash
# -fuse-ld=ingot keeps the options and the symbol versions of the compiler's default linker.
source "$TESTS/prelude.sh"

write_program
$CC -O2 $LTO -fuse-ld=ingot -Wl,-z,pack-relative-relocs,-z,separate-code,-z,cet-report=none \
  main.c answer.c -o prog
check_program prog
$CC -O2 $LTO -fuse-ld=ingot -fPIC -shared -Wl,--default-symver,-soname,libanswer.so.1 answer.c -o libanswer.so
linked_by_ingot libanswer.so
holds 'answer@@libanswer.so.1' llvm-nm -D libanswer.so
