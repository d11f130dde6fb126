#!/bin/bash
# A static function named strlen in a program without libc must not be turned into a call to strlen.
# matrix: full thin gold bfd mold
source "$TESTS/prelude.sh"

cat > start.c <<'EOF'
__attribute__((noinline)) static unsigned long strlen(const char *text) {
  const char *end = text;
  while (*end) end++;
  return end - text;
}
int get_expected_length(void);
const char *volatile text = "hello";
__attribute__((force_align_arg_pointer)) void _start(void) {
  asm volatile("syscall" :: "a"(60), "D"(strlen(text) + strlen(text + 5) - get_expected_length()));
}
EOF
echo 'int get_expected_length(void) { return 5; }' > length.c
$CC -O2 -w -c $LTO start.c length.c
$LINK -nostdlib -static start.o length.o -o prog
./prog
