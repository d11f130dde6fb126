#!/bin/bash
# A program that defines library functions keeps calling its own, and they do not call themselves.
# matrix: full thin default split
source "$TESTS/prelude.sh"

cat > library.c <<'EOF'
__attribute__((noinline)) unsigned long strlen(const char *text) {
  const char *end = text;
  while (*end) end++;
  return end - text;
}
void *malloc(unsigned long);
__attribute__((noinline)) void *calloc(unsigned long count, unsigned long size) {
  return __builtin_memset(malloc(count * size), 0, count * size);
}
EOF
cat > start.c <<'EOF'
unsigned long strlen(const char *);
void *calloc(unsigned long, unsigned long), *volatile block;
int ending(void);
const char *volatile text = "forty";
__attribute__((noinline)) static long counted(const char *start) {
  long length = 0;
  while (start[length] != ending()) length++;
  return length;
}
__attribute__((used, force_align_arg_pointer)) void _start(void) {
  block = calloc(text[0], text[1]);
  __asm__ volatile("syscall" : : "a"(60), "D"(strlen(text) * 10 + counted(text + 3)));
}
EOF
echo 'int ending(void) { return 0; }' > ending.c
echo 'char heap[1 << 16]; void *malloc(unsigned long size) { return heap; }
void *memset(void *to, int byte, unsigned long n) { while (n--) ((volatile char *)to)[n] = byte; return to; }' > heap.c
$CC -c heap.c
$LINK -nostdlib -static start.c library.c ending.c heap.o -o prog
status=0
./prog || status=$?
((status == 52))
