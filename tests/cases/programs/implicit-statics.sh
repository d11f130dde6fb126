#!/bin/bash
# A static that only generated code names, such as a hook or a file's own `memcpy`, is reached.
# matrix: full thin bfd default split
source "$TESTS/prelude.sh"

cat > hooks.c <<'EOF'
#include <stdio.h>
#define HOOK __attribute__((no_instrument_function, used, noinline)) static void
static volatile int entered;
HOOK __cyg_profile_func_enter(void *function, void *caller) { entered++; }
HOOK __cyg_profile_func_exit(void *function, void *caller) {}
__attribute__((noinline)) int add(int n) { return n + entered; }
int main(int n, char **v) { volatile int sum = add(n); printf("%d\n", entered); }
EOF
$LINK -w -finstrument-functions-after-inlining hooks.c -o prog
prints 2 ./prog

cat > guard.c <<'EOF'
#include <stdio.h>
__attribute__((used)) static unsigned long __stack_chk_guard = 0x1234;
__attribute__((noinline)) int say(void) { return puts("safe"); }
int main(void) { return say() < 0; }
EOF
$LINK -fstack-protector-all -mstack-protector-guard=global guard.c -o prog
prints safe ./prog

cat > bare.c <<'EOF'
__attribute__((used)) static void *memcpy(void *to, const void *from, unsigned long size) {
  while (size--) ((volatile char *)to)[size] = ((const char *)from)[size];
  return to;
}
struct Block { char bytes[4000]; } one = {{5}}, two, *volatile from = &one, *volatile to = &two;
int five(void);
__attribute__((force_align_arg_pointer)) void _start(void) {
  *to = *from;
  asm volatile("syscall" ::"a"(60), "D"((long)to->bytes[0] - five()));
}
EOF
echo 'int five(void) { return 5; }' > five.c
$LINK -w -ffreestanding -nostdlib -static bare.c five.c -o prog
./prog
