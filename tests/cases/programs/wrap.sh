#!/bin/bash
# --wrap redirects calls to a native, a libc and a bitcode function, and __real_ reaches the originals.
# matrix: all latest
source "$TESTS/prelude.sh"

cat > price.c <<'EOF'
int price(int n) { return n * 3; }
EOF
cat > wrappers.c <<'EOF'
int __real_price(int);
char *__real_getenv(const char *);
int __wrap_price(int n) { return __real_price(n) + 1000; }
char *__wrap_getenv(const char *name) { return __real_getenv(name) + 1; }
EOF
cat > main.c <<'EOF'
#include <stdio.h>
#include <stdlib.h>
int price(int);
int (*volatile by_pointer)(int) = price;
int main(int argc, char **argv) { printf("%d %d %s\n", price(argc), by_pointer(2), getenv("WORD")); }
EOF
$CC -O2 -c $LTO price.c wrappers.c main.c
$CC -O2 -c price.c -o price-native.o
for price in price-native.o price.o; do
  echo "wrapping the definition in $price"
  $LINK main.o $price wrappers.o -Wl,--wrap=price,--wrap=getenv -o prog
  WORD=stone ./prog > got
  echo '1003 1006 tone' | diff - got
done
