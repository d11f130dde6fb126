#!/bin/bash
# --wrap fetches the wrapper and the original from archives, whether they are bitcode or native.
# matrix: full thin gold bfd mold latest
source "$TESTS/prelude.sh"

echo 'int price(int n) { return n * 3; }' > price.c
echo 'int __real_price(int); int __wrap_price(int n) { return __real_price(n) + 1000; }' > wrapper.c
echo 'int price(int), printf(const char *, ...); int main(int n, char **v) { printf("%d\n", price(n)); }' > main.c
for name in price wrapper main; do
  $CC -O2 -c $LTO $name.c -o $name-bitcode.o
  $CC -O2 -c $name.c -o $name-native.o
done
for kinds in {bitcode,native}\ {bitcode,native}\ {bitcode,native}; do
  [[ $kinds == *bitcode* ]] || continue
  read -r main wrapper price <<< "$kinds"
  echo "main, wrapper and price: $kinds"
  rm -f libshop.a
  $AR rcs libshop.a price-$price.o wrapper-$wrapper.o
  $LINK main-$main.o libshop.a -Wl,--wrap,price -o prog
  prints 1003 ./prog
done
