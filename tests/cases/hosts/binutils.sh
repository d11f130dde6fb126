#!/bin/bash
# ar, ranlib and nm read the symbols of bitcode through the plugin.
# matrix: full thin
source "$TESTS/prelude.sh"

write_program
cat > kinds.c <<'EOF'
int variable = 1, tentative;
__attribute__((weak)) int fallback(void) { return 0; }
int missing(void);
static int local(void) { return missing(); }
int function(void) { return local(); }
EOF
$CC -O2 -c -fcommon $LTO kinds.c answer.c main.c
$CC -O2 -c answer.c -o native.o
nm --plugin "$PLUGIN" -P kinds.o | cut -d' ' -f1,2 > listed
printf '%s\n' 'fallback W' 'function T' 'missing U' 'tentative C' 'variable D' | diff - listed
holds 'T answer' nm --plugin "$PLUGIN" native.o

ar --plugin "$PLUGIN" rcs libindexed.a kinds.o answer.o
ar rcS liblater.a kinds.o answer.o
ranlib --plugin "$PLUGIN" liblater.a
for library in libindexed.a liblater.a; do
  holds 'answer in answer.o' llvm-nm --print-armap $library
  $LINK main.o $library -o prog
  check_program prog
done
head -c 100 kinds.o > cut-short.o
{ nm --plugin "$PLUGIN" cut-short.o || (($? == 1)); } > said 2>&1
grep 'cut-short.o.*damaged' said
