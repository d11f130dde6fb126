#!/bin/bash
# A module is reused after an edit to a file that it imports from, unless the imported code changed.
# matrix: thin default split
source "$TESTS/prelude.sh"

{
  echo 'int printf(const char *, ...), scale(int), other(void);'
  for n in {1..80}; do echo "__attribute__((noinline)) int step$n(int n) { return scale(n) % 1000 + $n; }"; done
  echo "int main(int n, char **v) { $(printf 'n = step%d(n); ' {1..80}) printf(\"%d %d\\n\", n, other()); }"
} > main.c
# relink FLAGS SCALE OTHER: the result must be that of a link without a cache.
relink() {
  echo "int scale(int n) { return n * $2; }
    __attribute__((noinline)) int other(void) { static volatile int n = $3; return n; }" > library.c
  $CC -O2 $1 -c $LTO main.c library.c
  $LINK main.o library.o $(opt cache-dir=cache summary) -o cached 2> report
  $LINK main.o library.o -o fresh
  cmp cached fresh
}
for flags in -g0 -g; do
  relink $flags 1 5
  prints '241 5' ./cached
  relink $flags 1 6
  grep 'after importing: 1/1' report
  relink $flags 1 6
  grep ' 2/2 modules' report
  relink $flags 0 6
  grep 'after importing: 0/1' report
  prints '80 6' ./cached
done
