#!/bin/bash
# A new string literal renumbers the others of its file, and with that changes their GUIDs in LLVM 23.
# The partitions that use them still hit the cache.
# matrix: full split
source "$TESTS/prelude.sh"

# write_source FIRST_STATEMENT
write_source() {
  echo "int puts(const char *); __attribute__((noinline)) void print_0(void) { $1; puts(\"zero\"); }"
  for index in {1..12}; do echo "__attribute__((noinline)) void print_$index(void) { puts(\"$index\"); }"; done
  echo "int main(void) { $(printf 'print_%d(); ' {0..12}) }"
}
for statement in '' 'puts("added")'; do
  write_source "$statement" > main.c
  link_split $LINK main.c $(opt cache-dir=cache) -o prog
done
holds added ./prog
grep -E 'Cache hits:.* 13/14 partitions' summary
