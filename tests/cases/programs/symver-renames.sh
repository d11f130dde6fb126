#!/bin/bash
# A function stays callable from the whole library when `.symver` takes its name away.
# matrix: full thin gold bfd split
source "$TESTS/prelude.sh"

echo 'V1 { global: foo; bar; local: *; };' > versions
echo 'int bar(int); int main(void) { return bar(1) != 8; }' > main.c
for directive in 'impl,foo@@@V1' 'impl,foo@V1,remove'; do
  cat > library.c <<EOF
asm(".symver $directive");
__attribute__((noinline, used)) int impl(int n) { return n + 1; }
__attribute__((noinline)) static int odd(int) asm("odd(@name)");
static int odd(int n) { return n + 2; }
int bar(int n) { return impl(n) * 3 + odd(n) - 1; }
EOF
  $LINK -fPIC -shared library.c -Wl,--version-script=versions -o library.so
  $CC main.c ./library.so -o prog
  ./prog
done
