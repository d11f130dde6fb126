#!/bin/bash
# A static that only a partition's passes find dead leaves no symbol, code, unwind entry or reference.
# matrix: full gold bfd mold
source "$TESTS/prelude.sh"

echo 'void store(int *address, int value) { *address = value; }' > store.cc
cat > main.cc <<'SOURCE'
void store(int *, int), undefined_function(const char *);
struct Guard { ~Guard() { undefined_function("cleanup"); } };
static volatile int dead_variable;
__attribute__((noinline)) static void dead_callee() { Guard guard; undefined_function("callee"); dead_variable = 1; }
__attribute__((noinline)) static void dead_function() { dead_callee(); dead_variable = 2; }
static int (*volatile callback)() = [] { return 0; };
int main(int count, char **) {
  // Only the passes after the inliner see through this.
  int table[8], sum = 0;
  for (int index = 0; index < 8; index++) store(&table[index], 0);
  for (int index = 0; index < 8; index++) sum += table[index];
  if (sum) dead_function();
  try { throw count; } catch (int value) { return value - 1 + callback(); }
}
SOURCE
$CXX -O2 -g -fPIC -fvisibility=hidden -c $LTO store.cc main.cc
for options in split-size=1 lto-partitions=3; do
  link_split $LINKXX main.o store.o $(opt $options save-temps=opt) -o prog
  ./prog
  omits 'dead_|undefined_function' llvm-nm prog
  holds 'main.cc:7' llvm-symbolizer --obj=prog "0x$(llvm-nm prog | awk '$3 == "main" { print $1 }')"
done
# The partitions did hold the function, so it was the combining that removed it.
cat prog.*.opt.bc > partitions.bc
grep -q dead_callee partitions.bc

$CXX -O2 -fPIC -fvisibility=hidden -fno-semantic-interposition -c $LTO store.cc
link_split $LINKXX -r main.o store.o $(opt split-size=1) -o partial.o
omits 'dead_|undefined_function' llvm-nm partial.o
$CXX partial.o -o prog
./prog

# A named section is shared with other functions, so there the partition has to remove it.
sed -i 's/noinline)) static void dead_function/noinline, section("named"))) static void dead_function/' main.cc
$CXX -O2 -c $LTO store.cc main.cc
link_split $LINKXX main.o store.o $(opt split-size=1) -o prog
./prog
