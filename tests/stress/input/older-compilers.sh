#!/bin/bash
# Bitcode from each older clang links with that of the newest, debug info and all.
# matrix: full thin default split
# engines: 22
source "$TESTS/prelude.sh"

cat > shape.h <<'EOF'
struct Shape { virtual int area() = 0; virtual ~Shape() {} };
inline int &made() { static int count; return count; }
extern thread_local int scale;
EOF
cat > old.cpp <<'EOF'
#include "shape.h"
namespace { struct Square : Shape { int area() override { if (scale > 9) throw scale; return scale * scale; } }; }
thread_local int scale = 3;
Shape *make() { made()++; return new Square; }
EOF
cat > main.cpp <<'EOF'
#include <cstdio>
#include "shape.h"
Shape *make();
int main() {
  Shape *shape = make();
  try { for (;; scale *= 4) printf("%d ", shape->area()); } catch (int caught) { printf("%d %d\n", caught, made()); }
}
EOF
$CXX -O2 -g -c $LTO main.cpp
for version in {14..21}; do
  command -v clang-$version || fail "clang-$version is not installed; run 'make stress'"
  clang-$version -O2 -g -c $LTO old.cpp
  $LINKXX -Wl,-plugin-opt=verify old.o main.o -o prog
  prints '9 12 1' ./prog
done
