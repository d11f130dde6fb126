#!/bin/bash
# A module is compiled again when the thin link has learnt something else about a function that it calls.
# matrix: thin
source "$TESTS/prelude.sh"

# relink LINK...: the result must be that of a link without a cache.
relink() {
  "$@" $(opt cache-dir=cache) -o cached
  "$@" -o fresh
  cmp cached fresh
}

cat > main.cpp <<'SOURCE'
#include <cstdio>
void leaf(int);
__attribute__((noinline)) static void middle(int n) { static volatile int after; leaf(n); after = 1; }
int main(int n, char **) { try { middle(n); } catch (int) { puts("caught"); } }
SOURCE
for body in 'static volatile int seen; seen = n;' 'throw n;'; do
  echo "__attribute__((noinline)) void leaf(int n) { $body }" > leaf.cpp
  $CXX -O2 -c $LTO main.cpp leaf.cpp
  relink $LINKXX main.o leaf.o $(opt -disable-thinlto-funcattrs=0)
done
prints caught ./cached

# A variable is tagged unless the callee stays inside it. The larger module also imports.
echo 'void use(int *); int small(int); int caller(void) { int x = 0; use(&x); return x; }' > tagged.c
for steps in 0 100; do
  for ((n = 0; n < steps; n++)); do echo "int step$n(int n) { return small(n) % 1000 + $n; }"; done >> tagged.c
  for offset in 0 100; do
    echo "int small(int n) { return n * 3; } __attribute__((noinline)) void use(int *p) { p[$offset] = 1; }" > use.c
    $CC --target=aarch64-linux-android -march=armv8.5-a+memtag -fsanitize=memtag-stack -fPIC \
      -fvisibility=protected -O2 -c $LTO tagged.c use.c
    relink $LINK --target=aarch64-linux-gnu -fuse-ld=ingot-bfd -shared -nostdlib tagged.o use.o
  done
  llvm-objdump -d --mattr=+mte cached > code
  grep -w irg code
done
