#!/bin/bash
# Functions in a named `.text.*` section keep their order, though one is tied to an earlier function.
# matrix: full thin
source "$TESTS/prelude.sh"

cat > main.c <<'SOURCE'
#define ORDERED __attribute__((section(".text.ordered"), noinline))
__attribute__((noinline)) void define_label(void) { __asm__ volatile("label: nop"); }
ORDERED void first(void) { __asm__ volatile("nop"); }
ORDERED void second(void) { __asm__ volatile("lea label(%%rip), %%rax" ::: "rax"); }
__attribute__((noinline)) int is_ordered(void) {
  volatile unsigned long start = (unsigned long)first, end = (unsigned long)second;
  return start < end;
}
int main(void) {
  define_label();
  return !is_ordered();
}
SOURCE
$CC -O2 -c $LTO main.c
link_split $LINK main.o -rdynamic $(opt split-size=1) -o prog
./prog
