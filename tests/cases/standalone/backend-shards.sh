#!/bin/bash
# Shards work both ways between Ingot and LLVM's tools, and carry CFI and devirtualisation.
# matrix: thin
source "$TESTS/prelude.sh"

cat > shapes.h <<'SOURCE'
struct Shape { virtual int sides(int) = 0; };
struct Named { int number = 1; virtual int name(); };
struct Renamed : Named { int name() override; };
Shape *square();
Named *named(bool);
SOURCE
cat > square.cc <<'SOURCE'
#include "shapes.h"
struct Square : Shape { int unit = 4; int sides(int n) override { return unit * n; } };
Shape *square() { static Square one; return &one; }
int Named::name() { return number; }
int Renamed::name() { return number + 1; }
Named *named(bool plain) { return plain ? new Named : new Renamed; }
SOURCE
cat > main.cc <<'SOURCE'
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
#include "shapes.h"
extern "C" __attribute__((noinline)) int ask(Shape *shape, int n) { return shape->sides(n); }
int main(int argc, char **) {
  signal(SIGILL, [](int) { _exit(write(1, "trap", 4) != 4); });
  Shape *volatile shape = square();
  Named *volatile thing = argc > 1 ? (Named *)shape : named(argc == 0);
  printf("%d %d\n", ask(shape, argc), thing->name());
}
SOURCE
echo 'int unused() { return 1; }' > unused.cc
$CXX -O2 -c $LTO -fvisibility=hidden -fwhole-program-vtables -fsanitize=cfi-vcall \
  -fsanitize-trap=cfi-vcall main.cc square.cc unused.cc

# build LINKER COMPILER...
build() {
  rm -f ./*.thinlto.bc ./*.native regular.o
  $CXX -O2 $LTO -fuse-ld="$1" main.o square.o -Wl,--start-lib unused.o -Wl,--end-lib -o prog \
    -Wl,-plugin-opt=thinlto-index-only,-plugin-opt=obj-path=regular.o
  for module in main square unused; do
    "${@:2}" -O2 -fPIC -c -x ir $module.o -fthinlto-index=$module.o.thinlto.bc -o $module.native
  done
  $CXX -fuse-ld=gold regular.o ./*.native -o prog
  prints '4 2' ./prog
  prints trap ./prog ill-typed
  llvm-objdump --disassemble-symbols=ask prog > ask
  grep -F '<ask>:' ask
  lacks '(call|jmp)q?\s+\*' ask
}

build ingot-gold ingot backend
linked_by_ingot regular.o ./*.native
build ingot-gold $CXX
build gold ingot backend

fails_with 'need the link.s index' ingot backend main.o -o alone.o

cp main.o mäin.o
fails_with 'in.o: LLVM garbles names that are not ASCII' \
  $LINKXX mäin.o square.o -o prog -Wl,-plugin-opt=thinlto-index-only
prints '' find . -name 'mäin.o.*'
