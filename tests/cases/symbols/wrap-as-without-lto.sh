#!/bin/bash
# --wrap redirects exactly what it would without LTO, however calls are inlined and imported.
# matrix: all latest
source "$TESTS/prelude.sh"

cat > price.c <<'EOF'
__attribute__((noinline, weak)) int price(int n) { return n * 3; }
int beside(int n) { return price(n); }
int rate = 5;
EOF
cat > relay.c <<'EOF'
int price(int);
int relay(int n) { return price(n); }
EOF
cat > wrappers.c <<'EOF'
int __real_price(int);
int __wrap_price(int n) { return __real_price(n) + 1000; }
int __wrap_absent(void) { return 7; }
int __wrap_rate = 50;
EOF
cat > main.c <<'EOF'
#include <stdio.h>
int beside(int), relay(int), __real_price(int);
extern int rate;
__attribute__((weak)) int price(int), absent(void), unwrapped(void);
int main(int n, char **argv) {
  printf("%d %d %d %d %d %d %d\n", price(n), relay(n), beside(n), __real_price(n), rate, absent(), !unwrapped);
}
EOF
wraps=-Wl,--wrap=price,--wrap=absent,--wrap=unwrapped,--wrap=rate
$CC -O2 -c $LTO ./*.c
for inputs in 'main.o relay.o price.o wrappers.o' 'wrappers.o price.o relay.o main.o'; do
  $LINK $inputs $wraps -o prog
  prints '1003 1003 3 3 50 7 1' ./prog
done
