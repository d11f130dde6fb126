#!/bin/bash
# `ingot backend` runs the jobs that lld writes for clang, and the same flags work with Ingot.
# matrix: thin
source "$TESTS/prelude.sh"

write_program
$CC -O2 -c $LTO main.c answer.c
for linker in lld ingot; do
  rm -f prog sent
  $CC -O2 $LTO -fuse-ld=$linker main.o answer.o -o prog -Xthinlto-distributor=sent \
    "-fthinlto-distributor=$TESTS/bin/local-distributor" \
    -Wl,--thinlto-remote-compiler=ingot,--thinlto-remote-compiler-prepend-arg=backend
  prints 2 grep -c . sent
  check_program prog
done
