#!/bin/bash
# Common symbols in bitcode and in native objects merge as they do without LTO.
# mold 1.x keeps the size of the first even without LTO.
# matrix: full thin gold bfd split latest
source "$TESTS/prelude.sh"

echo 'int pool[2] __attribute__((aligned(512))); int *small(void) { return pool; }' > small.c
echo 'int pool[300]; int *large(void) { return pool; }' > large.c
echo 'int pool[300] = {9}; int *large(void) { return pool; }' > defined.c
cat > main.c <<'EOF'
#include <stdio.h>
int *small(void), *large(void);
int main(void) {
  int *volatile view = small();
  printf("%d %d %d\n", view == large(), *small(), *view == 9 || (unsigned long)view % 512 == 0);
}
EOF
for name in small large defined; do
  $CC -O2 -c -fcommon $LTO $name.c
  $CC -O2 -c -fcommon $name.c -o $name-native.o
done
$CC -O2 -c $LTO main.c
for pair in 'small.o large-native.o' 'small-native.o large.o' 'small.o defined-native.o' 'small-native.o defined.o'; do
  read -r one other <<< "$pair"
  for inputs in "$one $other" "$other $one"; do
    echo "$inputs"
    $LINK main.o $inputs -o prog
    holds '^pool . [0-9]+ 1200' llvm-nm -P -t d prog
    if [[ $other == defined* ]]; then prints '1 9 1' ./prog; else prints '1 0 1' ./prog; fi
  done
done
