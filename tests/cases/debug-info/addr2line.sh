#!/bin/bash
# GNU addr2line, which perf runs, resolves every function of a split file to its line, and finds inlined frames.
# matrix: gold bfd mold split
source "$TESTS/prelude.sh"

# The cold branch gives each inlined call a range list.
cat > parts.c <<'EOF'
volatile int sink;
static inline void check(int value) { if (__builtin_expect(value > 9, 0)) sink = value; }
EOF
for index in {3..6}; do
  echo "__attribute__((noinline)) int part$index(int value) { sink = $index; check(value); return sink; }"
done >> parts.c
echo 'int main(int argc, char **argv) { return part3(argc) + part4(argc) + part5(argc) + part6(argc) != 18; }' >> parts.c
for flags in -gdwarf-4 -gdwarf-5 -gline-tables-only; do
  $CC -O2 $flags -c $LTO parts.c
  link_split $LINK parts.o -o prog
  ./prog
  llvm-nm prog | awk '/ part[3-6]$/ { print $1 }' | addr2line --basenames -e prog > actual
  printf 'parts.c:%d\n' {3..6} | diff - actual
  llvm-objdump -d prog | sed -n '/<part3>:/,/<main>:/s/^ *\([0-9a-f]*\):.*/\1/p' > addresses
  holds '^check$' addr2line --functions --inlines -e prog < addresses
done
