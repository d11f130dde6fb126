#!/bin/bash
# After a split, each C++ class and inline function is described once, and gdb resolves `using`
# declarations, file-local classes, namesake classes and inlined frames as it does without a split.
# matrix: full thin split
source "$TESTS/prelude.sh"

cat > shape.h <<'EOF'
namespace geometry {
extern volatile int scale;
struct Base {
  int id = 7;
  virtual int count_sides() const;
  int get_id() const { return id + scale; }
  int add(int, int) const;
};
template <class T> struct Holder { T value; };
}
int measure(const geometry::Base &), use_first_local(), use_second_local();
EOF
cat > shape.cc <<'EOF'
#include "shape.h"
namespace geometry { volatile int scale = 3; }
namespace limits { volatile int maximum = 90; }
using geometry::scale;
using namespace limits;
namespace { struct Cache { long hits = 40; }; volatile Cache cache; }
int geometry::Base::count_sides() const { return get_id() - 6; }
__attribute__((noinline)) int geometry::Base::add(int left, int right) const { return left + right + get_id(); }
__attribute__((noinline)) int measure(const geometry::Base &base) { return base.add(cache.hits, maximum) + base.get_id(); }
__attribute__((noinline)) int use_first_local() {
  struct Local { int first; };
  static volatile geometry::Holder<Local> holder{{5}};
  return holder.value.first + scale;
}
__attribute__((noinline)) int use_second_local() {
  struct Local { int second; };
  static volatile geometry::Holder<Local> holder{{6}};
  return holder.value.second + maximum;
}
EOF
cat > main.cc <<'EOF'
#include "shape.h"
namespace { struct Cache { char misses = 2; }; volatile Cache cache; }
geometry::Base base;
int main() {
  int sum = measure(base) + cache.misses + base.get_id();
  sum += use_first_local();
  return sum + use_second_local() != 266;
}
EOF
for version in 4 5; do
  $CXX -O2 -gdwarf-$version -c $LTO shape.cc main.cc
  link_split $LINKXX main.o shape.o -Wl,--export-dynamic -o prog
  ./prog
  llvm-dwarfdump --verify --quiet prog
  prints '1 3 90 8 7 40 90 3 90 5 3 90 6' get_gdb_values prog 'break main' 'break measure' 'break geometry::Base::add' \
    'break use_first_local' 'break use_second_local' run 'print sizeof(Cache)' \
    continue 'print scale' 'print maximum' 'print sizeof(Cache)' \
    continue 'print id' 'print left' 'print right' \
    continue 'print scale' 'print maximum' 'print holder.value.first' \
    continue 'print scale' 'print maximum' 'print holder.value.second'
  holds '^#0 +geometry::Base::get_id .*shape.h:6' gdb -nx -batch -ex 'break get_id' -ex run -ex backtrace prog
  grep -E '^#1 .*(geometry::Base::add|measure) .*shape.cc:[89]' output

  if [[ $MODE == full ]]; then
    # Members keep their order, and no declaration of the class is left.
    $LINKXX main.o shape.o $(opt split-size=100000) -Wl,--export-dynamic -o whole
    for program in whole prog; do
      llvm-dwarfdump --name=Base --show-children $program | grep -E 'DW_TAG|DW_AT_name' | sed 's/^0x[0-9a-f]*://' > $program.class
    done
    diff whole.class prog.class
  fi
done
