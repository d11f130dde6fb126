#!/bin/bash
# `ingot run` replays a link under whole-program visibility, and an exported class can still be overridden.
# matrix: full thin
source "$TESTS/prelude.sh"

echo 'struct Base { virtual int id(); }; int call(Base *);' > base.h
echo '#include "base.h"
int Base::id() { return 1; }
int call(Base *object) { return object->id(); }' > library.cc
echo '#include "base.h"
#include <cstdio>
struct Derived : Base { int id() override { return 2; } };
int main() { Derived object; printf("%d\n", call(&object)); }' > main.cc
$CXX -O2 -fPIC -fwhole-program-vtables -c $LTO library.cc
$LINKXX -shared library.o -o linked.so $(opt whole-program-visibility save-temps=resolution)
ingot run @linked.so.resolution.txt -o replay --plugin-opt=whole-program-visibility -relocation-model=pic
$CXX -shared replay.* -o replayed.so
for library in linked replayed; do
  $CXX main.cc ./$library.so -o prog
  prints 2 ./prog
done
