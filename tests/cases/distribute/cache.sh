#!/bin/bash
# What the local cache has is not sent, and what comes back is cached.
# matrix: full thin
source "$TESTS/prelude.sh"

write_program
far() {
  echo "__attribute__((used)) int far(int n) { return n * $1; }" > far.c
  $CC -O2 -c $LTO far.c
}
far 3
$CC -O2 -c $LTO main.c answer.c
args=(main.o answer.o far.o -o prog '-Wl,-plugin-opt=split-size=1,-plugin-opt=cache-dir=cache')

distribute $LINK "${args[@]}"
(($(wc -l < sent) >= 2))
$LINK "${args[@]}" -Wl,--thinlto-distributor=false
far 5
distribute $LINK "${args[@]}"
prints 1 grep -c . sent
check_program prog
mv prog cached
$LINK "${args[@]}" -Wl,-plugin-opt=cache-dir=
cmp prog cached
