#!/bin/bash
# With a cache directory, a changed file that asm pulls in by .incbin shows in the rebuilt program.
# matrix: full thin default split
source "$TESTS/prelude.sh"

cat > blob.c <<'EOF'
__asm__(".pushsection .rodata\n"
        ".globl banner\n"
        "banner: .incbin \"banner.txt\"\n"
        ".byte 0\n"
        ".popsection\n");
extern const char banner[];
const char *banner_text(void) { return banner; }
EOF
cat > main.c <<'EOF'
#include <stdio.h>
const char *banner_text(void);
int main(void) { puts(banner_text()); }
EOF
$CC -O2 -c $LTO main.c
for word in spring autumn; do
  printf %s $word > banner.txt
  $CC -O2 -c $LTO blob.c
  $LINK main.o blob.o -Wl,-plugin-opt=cache-dir=cache -o prog
  ./prog >> got
done
printf '%s\n' spring autumn | diff - got
