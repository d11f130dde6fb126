#!/bin/bash
# A symbol that --defsym or a script assigns is not inlined, and one that they refer to is kept.
# matrix: full thin gold bfd mold latest
source "$TESTS/prelude.sh"

echo 'int old(void) { return 1; } int fresh(void) { return 2; }' > both.c
cat > main.c <<'EOF'
#include <stdio.h>
int old(void), other_name(void);
int main(void) { printf("%d %d\n", old(), other_name()); }
EOF
$CC -O2 -c $LTO both.c main.c
check() {
  $LINK -no-pie main.o both.o "${@:2}" -o prog
  prints "$1" ./prog
}
check '2 2' -Wl,--defsym=old=fresh,--defsym,other_name=fresh
check '1 2' -Wl,--defsym=other_name=fresh

mkdir scripts
echo '/* old = 0; */ old = fresh; other_name = fresh;' > scripts/names.ld
check '2 2' scripts/names.ld
# Libraries are often scripts.
cp scripts/names.ld scripts/libnames.so
check '2 2' -Lscripts -lnames
# gold cannot include a script in one that stands among the inputs.
if [[ $LINKER == bfd ]]; then
  echo 'INCLUDE names.ld' > outer.ld
  check '2 2' -Lscripts outer.ld
  echo 'PROVIDE(old = fresh); PROVIDE(other_name = fresh);' > provide.ld
  check '1 2' provide.ld
  echo 'old = fresh; other_name = fresh; SECTIONS { .none : { *(.none) } } INSERT AFTER .text;' > scripts/insert.ld
  check '2 2' -Lscripts -Wl,-T,insert.ld
  check '2 2' -Lscripts -Wl,--scr=insert.ld
  check '2 2' -Wl,--defs=old=fresh,--defsy,other_name=fresh
  { ld.bfd --verbose | sed '1,/^=====/d; /^=====/,$d' && cat scripts/names.ld; } > default.ld
  check '2 2' -Wl,-dT,default.ld
fi
