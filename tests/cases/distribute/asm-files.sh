#!/bin/bash
# Code whose asm reads a file is compiled by the link, even where the asm is in an imported function.
# matrix: full thin
source "$TESTS/prelude.sh"

cat > incbin.c <<'SOURCE'
const char *text(void) {
  const char *start;
  __asm__(".pushsection .rodata\n1: .incbin \"text\"\n.byte 0\n.popsection\nlea 1b(%%rip), %0" : "=r"(start));
  return start;
}
SOURCE
cat > include.c <<'SOURCE'
__attribute__((noinline)) int number(void) {
  int value;
  __asm__(".include \"number.s\"" : "=a"(value));
  return value;
}
SOURCE
echo '__attribute__((noinline)) int plain(volatile int n) { return n + 1; }' > plain.c
cat > main.c <<'SOURCE'
#include <stdio.h>
const char *text(void);
int number(void), plain(int);
int main(void) { printf("%s %d\n", text(), plain(number())); }
SOURCE
printf hello > text
echo "mov \$41, %eax" > number.s
$CC -O2 -c $LTO ./*.c

ways=("-Wl,--thinlto-remote-compiler=ingot,-plugin-opt=split-size=1")
if [[ $MODE == thin ]]; then ways+=('-Wl,--thinlto-remote-compiler=clang'); fi
for way in "${ways[@]}"; do
  distribute $LINK main.o incbin.o include.o plain.o "$way" -o prog
  prints 'hello 42' ./prog
  [[ -s sent ]]
  lacks 'main|incbin|include' sent
done
