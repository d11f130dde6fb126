#!/bin/bash
# #pragma comment(lib) adds a library, which may be shared, native or bitcode, and may call back.
# matrix: full thin gold bfd mold latest
source "$TESTS/prelude.sh"

cat > main.c <<'EOF'
#include <stdio.h>
#pragma comment(lib, "outer")
int outer(void);
int callback(void) { return 40; }
int main(void) { printf("%d\n", outer()); }
EOF
cat > outer.c <<'EOF'
#pragma comment(lib, "m")
double cbrt(double);
int callback(void);
volatile double eight = 8;
int outer(void) { return callback() + (int)(cbrt(eight) + 0.5); }
EOF
$CC -O2 -c $LTO main.c outer.c
$CC -O2 -c -fPIC outer.c -o native.o
mkdir bitcode native shared
$AR rcs bitcode/libouter.a outer.o
$AR rcs native/libouter.a native.o
$CC -shared native.o -lm -o shared/libouter.so
for flags in "$(opt extra-library-path=bitcode)" '-Lbitcode -static' '-Lnative -lm' '-Lshared -Wl,-rpath,shared'; do
  echo "$flags"
  $LINK main.o $flags -o prog
  prints 42 ./prog
done
fails_with 'undefined.*outer' $LINK main.o -Lbitcode $(opt no-dependent-libraries) -o prog
fails_with "main.o asks for the library 'outer'.*-L" $LINK main.o -o prog
