#!/bin/bash
# Functions and variables that lose their last use after the split leave no addresses in the debug info,
# and a live static variable of such a function keeps its description.
# matrix: split
source "$TESTS/prelude.sh"

echo 'void put(int *target, int value) { *target = value; }' > put.c
cat > main.c <<'EOF'
void put(int *, int);
volatile int sink;
int cell;
static volatile int dead_counter;
static __thread volatile int dead_depth;
static inline void count_call(void) { dead_counter++; }
__attribute__((noinline)) static void dead_leaf(int step) { dead_depth += step; count_call(); }
__attribute__((noinline)) static void dead_caller(void) {
  __attribute__((used)) static struct local { int field; } survivor = {17};
  for (int step = 0; step < sink; step++) dead_leaf(step);
}
int main(int argc, char **argv) {
  // Only the passes after the inliner see through this.
  if (argc & 1) { sink = 2; put(&cell, 0); } else put(&cell, 1);
  int table[8], sum = 0;
  for (int i = 0; i < 8; i++) put(&table[i], cell > 1);
  for (int i = 0; i < 8; i++) sum += table[i];
  if (sum) dead_caller();
  return (char *)&cell == argv[0] + argc;
}
EOF
for version in 4 5; do
  $CC -O2 -gdwarf-$version -c $LTO main.c put.c
  link_split $LINK main.o put.o -Wl,--export-dynamic $(opt -generate-arange-section save-temps) -o prog
  ./prog
  # A partition compiled the function, and the combined object dropped it.
  llvm-dis prog.*.precodegen.bc
  grep -q '^define.*@dead_leaf' prog.*.precodegen.ll
  omits ' dead_(leaf|caller|counter|depth)$' llvm-nm prog

  llvm-dwarfdump --verify --quiet prog
  omits 'DW_TAG_subprogram' llvm-dwarfdump --name=dead_leaf prog
  omits 'DW_AT_(location|low_pc)' llvm-dwarfdump --name=dead_{counter,depth,caller} prog
  holds 'DW_AT_location' llvm-dwarfdump --name=survivor prog
  holds 'DW_TAG_member' llvm-dwarfdump --name=field prog
  # No row or range is near address 0.
  omits '^\[?0x0{14}[0-9a-f]{2}[ ,]' llvm-dwarfdump --debug-line --debug-aranges prog
done
