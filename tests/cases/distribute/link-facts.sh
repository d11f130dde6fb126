#!/bin/bash
# What only the link knows reaches the code: larger commons, CFI's constants, --wrap and .incbin.
# matrix: thin gold bfd
source "$TESTS/prelude.sh"

cat > main.c <<'SOURCE'
#include <stdio.h>
int pool[2];
int one(int), two(int), three(int), fill(void), wrapped(void);
extern const char text[];
int (*volatile table[])(int) = {one, two, three};
int main(int argc, char **argv) { printf("%d %d %d %s\n", table[argc](1), fill(), wrapped(), text); }
SOURCE
cat > calls.c <<'SOURCE'
int one(int n) { return n + 1; }
int two(int n) { return n + 2; }
int three(int n) { return n + 3; }
int wrapped(void) { return 5; }
int (*volatile hook)(int) = three;
int call_hook(int n) { return hook(n); }
SOURCE
cat > large.c <<'SOURCE'
int pool[300];
int *volatile view = pool;
int fill(void) { return view[299] = 7; }
SOURCE
echo 'int __real_wrapped(void), call_hook(int); int __wrap_wrapped(void) { return call_hook(__real_wrapped()); }' > wrap.c
printf '%s\n' '__asm__(".data\n.globl text\ntext: .incbin \"text\"\n.byte 0\n.text");' > data.c
printf hello > text
$CC -O2 -c $LTO -fcommon -fvisibility=hidden -fsanitize=cfi-icall -fsanitize-trap=cfi-icall ./*.c
args=(main.o calls.o large.o wrap.o data.o '-Wl,--wrap=wrapped' -o prog)

$LINK "${args[@]}"
mv prog local
for compiler in ingot clang; do
  distribute $LINK "${args[@]}" -Wl,--thinlto-remote-compiler=$compiler
  prints '3 7 8 hello' ./prog
  llvm-nm -P -t d prog | grep -E '^pool .* 1200$'
  grep large sent
  lacks data sent
  if [[ $compiler == ingot ]]; then
    prints 4 grep -c . sent
    cmp prog local
  fi
done
