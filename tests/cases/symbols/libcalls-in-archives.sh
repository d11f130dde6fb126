#!/bin/bash
# A function that only optimised code or asm calls is fetched from an archive of bitcode, and no other is.
# matrix: full thin gold bfd mold latest
source "$TESTS/prelude.sh"

echo 'int helper(void); __int128 __divti3(__int128 a, __int128 b) { return helper(); }' > divide.c
echo 'int helper(void) { return 77; }' > helper.c
cat > main.c <<'EOF'
#include <stdio.h>
volatile __int128 big = 90, small = 10;
int main(void) { printf("%d\n", (int)(big / small)); }
EOF
$CC -O2 -c $LTO divide.c helper.c main.c
$AR rcs libruntime.a helper.o divide.o
$AR rcsT libthin.a helper.o divide.o
echo 'GROUP(libruntime.a)' > libscript.a
for library in libruntime.a '-L. -lthin' '-L. -lscript' '-static -L. -lruntime'; do
  echo "$library"
  $LINK main.o $library -o prog
  prints 77 ./prog
done

cat > late.c <<'EOF'
int printf(const char *, ...);
int main(void) {
  printf("this becomes a call to puts\n");
  __asm__ volatile("and $-16, %rsp; call from_asm@PLT");
}
EOF
echo 'long write(int, const void *, unsigned long); int puts(const char *s) { return write(1, "ours", 4); }' > puts.c
echo 'void _exit(int); void from_asm(void) { _exit(0); }' > asm.c
echo 'int absent(void); void *malloc(unsigned long n) { return 0; } double log(double x) { return absent(); }' > spare.c
$CC -O2 -c -fPIC $LTO late.c puts.c asm.c spare.c
$AR rcs liblate.a spare.o puts.o asm.o
$LINK late.o liblate.a -o prog
prints ours ./prog
$LINK -shared late.o liblate.a -o libdone.so
omits 'U from_asm|malloc|log' llvm-nm -D libdone.so
