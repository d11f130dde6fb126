#!/bin/bash
# A call that code generation adds does not extract a member from an archive that precedes every reference.
# matrix: full thin gold bfd mold latest
source "$TESTS/prelude.sh"

cat > divide.c <<'EOF'
__int128 __divti3(__int128 dividend, __int128 divisor) { return -1; }
EOF
cat > main.c <<'EOF'
int printf(const char *, ...);
volatile __int128 dividend = 84, divisor = 2;
int main(void) { printf("%d\n", (int)(dividend / divisor)); }
EOF
$CC -O2 -c divide.c -o divide-native.o
$CC -O2 -c main.c -o main-native.o
$AR rcs libdivide-native.a divide-native.o
$CC -fuse-ld=$LINKER libdivide-native.a main-native.o -o native

$CC -O2 -c $LTO divide.c main.c
$AR rcs libdivide.a divide.o
$LINK libdivide.a main.o -o prog
# mold searches earlier archives too, even without LTO.
prints "$(./native)" ./prog

sed s/-1/7/ divide.c > later.c
$CC -O2 -c $LTO later.c
$AR rcs liblater.a later.o
$LINK libdivide.a main.o liblater.a -o prog
prints "$([[ $LINKER == mold ]] && echo -1 || echo 7)" ./prog
$LINK -Wl,--start-group libdivide.a main.o -Wl,--end-group liblater.a -o prog
prints -1 ./prog
