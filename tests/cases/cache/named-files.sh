#!/bin/bash
# A change to a profile, a pass plugin, an LLVM option's file or a file that asm includes is never missed.
# matrix: full thin split
source "$TESTS/prelude.sh"

build_probe
cat > main.c <<'EOF'
#include <stdio.h>
volatile int stamped;
int included(void), branchy(int);
int main(int argc, char **argv) { printf("%c %d\n", stamped, included() + branchy(argc)); }
EOF
cat > branchy.c <<'EOF'
volatile int sink;
__attribute__((noinline)) int branchy(int n) {
  if (n > sink)
    sink = n * 5;
  return 0;
}
EOF
echo '__attribute__((noinline)) int included(void) { int n; __asm__(".include \"value.s\"" : "=a"(n)); return n; }' > included.c
echo 'int included(void) { return 1; }' > plain.c
printf 'branchy:90000:9000\n 1: 9000\n 2: 9000\nmain:1:1\n 0: 1\n' > hot
printf 'branchy:1:1\n 1: 1\nmain:90000:9000\n 0: 9000\n' > cold
$CC -O2 -c $LTO -gline-tables-only -fprofile-sample-use=hot ./*.c

# follows FILE FIRST SECOND FLAG...: when the file's contents change, so does the cached link.
follows() {
  for contents in "$2" "$3"; do
    cp $contents "$1"
    touch -r main.c "$1"
    $LINK main.o branchy.o "${@:4}" $(opt cache-dir=cache) -o $contents.cached
  done
  $LINK main.o branchy.o "${@:4}" -o fresh
  cmp fresh "$3.cached"
  if cmp -s fresh "$2.cached"; then fail "$1 made no difference"; fi
}
cp "$PROBE" probe0
sed s/probe-stamp-0/probe-stamp-1/ probe0 > probe1
follows probe.so probe0 probe1 plain.o $(opt load-pass-plugin=probe.so pass-plugin-input=)
prints '1 1' ./fresh

follows samples hot cold plain.o -fprofile-sample-use=samples

echo 'branchy,cold' > attribute0
echo 'branchy,minsize' > attribute1
follows attributes attribute0 attribute1 plain.o $(opt lto-newpm-passes=forceattrs -forceattrs-csv-path attributes)

echo "mov \$1, %eax" > one
echo "mov \$2, %eax" > two
follows value.s one two included.o
