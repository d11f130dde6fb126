#!/bin/bash
# A native archive member that only generated code calls can use a function and a variable that bitcode defines.
# matrix: full thin gold bfd mold latest
source "$TESTS/prelude.sh"

cat > divide.c <<'EOF'
extern int division_count;
long divide_narrow(long, long);
__int128 __divti3(__int128 dividend, __int128 divisor) {
  division_count++;
  return divide_narrow(dividend, divisor);
}
EOF
cat > support.c <<'EOF'
int division_count;
long divide_narrow(long dividend, long divisor) { return dividend / divisor; }
EOF
cat > start.c <<'EOF'
volatile __int128 dividend = 84, divisor = 2;
__attribute__((force_align_arg_pointer)) void _start(void) {
  __asm__ volatile("syscall" : : "a"(60), "D"(dividend / divisor != 42));
}
EOF
$CC -O2 -c divide.c
$AR rcs libruntime.a divide.o
$CC -O2 -c $LTO support.c start.c
$LINK -nostdlib -static start.o support.o libruntime.a -o prog
./prog

# The member reaches the bitcode through a second native member and an archive of bitcode.
sed 's/divide_narrow/forward/' divide.c > outer.c
echo 'long divide_narrow(long, long); long forward(long a, long b) { return divide_narrow(a, b); }' > forward.c
$CC -O2 -c outer.c forward.c
$AR rcs libchain.a forward.o outer.o
$AR rcs libsupport.a support.o
$LINK -nostdlib -static start.o libchain.a libsupport.a -o prog
./prog
