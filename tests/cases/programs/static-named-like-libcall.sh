#!/bin/bash
# A call that the optimiser makes up goes to the C library, not to a static of the same name.
# matrix: full thin default split
source "$TESTS/prelude.sh"

cat > statics.c <<'EOF'
__attribute__((noinline)) static int puts(const char *text) { return text[0]; }
__attribute__((noinline, used)) static int putchar(int letter) { return letter + 1; }
void say(const char *);
int main(int argc, char **argv) {
  say(argc > 1 ? argv[1] : "said");
  return puts(argv[0]) + putchar(argc) != '.' + 2;
}
EOF
cat > say.c <<'EOF'
#include <stdio.h>
const char *format(int);
void say(const char *text) { printf(format(0), text); printf(format(1), text[1]); }
EOF
printf '%s\n' 'const char *format(int letter) { return letter ? "%c" : "%s\n"; }' > format.c
$LINK -w statics.c say.c format.c -o prog
prints $'said\na' ./prog

# Such names do not keep a module whole.
$CC -O2 -w -c $LTO statics.c
echo 'void say(const char *text) {}' | $CC -c -xc - -o native.o
$LINK statics.o native.o $(opt split-size=1 save-temps) -o alone
(($(compgen -G '*.precodegen.bc' | wc -l) >= 2))
