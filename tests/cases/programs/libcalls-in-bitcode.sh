#!/bin/bash
# Runtime functions that only code generation calls are kept when bitcode defines them (no libc in the link).
# matrix: all
source "$TESTS/prelude.sh"

cat > runtime.c <<'EOF'
typedef unsigned long size_t;
volatile int calls;
void *memcpy(void *to, const void *from, size_t n) {
  calls |= 1;
  for (size_t i = 0; i < n; i++) ((volatile char *)to)[i] = ((const char *)from)[i];
  return to;
}
void *memset(void *to, int byte, size_t n) {
  calls |= 2;
  for (size_t i = 0; i < n; i++) ((volatile char *)to)[i] = byte;
  return to;
}
unsigned __int128 __udivti3(unsigned __int128 a, unsigned __int128 b) {
  calls |= 4;
  unsigned __int128 quotient = 0;
  for (; a >= b; a -= *(volatile unsigned __int128 *)&b) quotient++;
  return quotient;
}
EOF
cat > start.c <<'EOF'
extern volatile int calls;
char source[4096], copy[4096];
volatile unsigned long length = 4096;
volatile unsigned __int128 big = (unsigned __int128)90 << 70, small = (unsigned __int128)10 << 70;
__attribute__((used, force_align_arg_pointer)) void _start(void) {
  __builtin_memset(source, 3, length);
  __asm__ volatile("" : : "r"(source), "r"(copy) : "memory");
  __builtin_memcpy(copy, source, length);
  __asm__ volatile("" : : "r"(copy) : "memory");
  volatile long quotient = big / small;
  long status = quotient * 10 + copy[4000] + (calls == 7 ? 100 : 0);
  __asm__ volatile("syscall" : : "a"(60), "D"(status));
}
EOF
$CC -O2 -c $LTO -ffreestanding runtime.c
$CC -O2 -c $LTO start.c
$LINK -nostdlib -static start.o runtime.o -o prog
status=0
./prog || status=$?
echo "exit status $status"
[ "$status" = 193 ]
