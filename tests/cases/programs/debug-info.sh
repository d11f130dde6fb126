#!/bin/bash
# Debug info passes llvm-dwarfdump --verify and maps functions and a variable to their own file and line.
# matrix: all
source "$TESTS/prelude.sh"

cat > point.h <<'EOF'
struct point { int x, y; };
static inline int norm(struct point p) { return p.x * p.x + p.y * p.y; }
EOF
cat > left.c <<'EOF'
#include "point.h"
volatile struct point origin = {3, 4};
__attribute__((noinline)) int left(int n) { return norm(origin) + n; }
int small(int n) { return n * origin.y; }
EOF
cat > right.c <<'EOF'
#include "point.h"
int small(int);


__attribute__((noinline)) int right(int n) { return norm((struct point){n, small(n)}); }
EOF
cat > main.c <<'EOF'
#include <stdio.h>
int left(int), right(int);
int main(int argc, char **argv) { printf("%d %d\n", left(argc), right(argc + 1)); }
EOF
# With ld.bfd, DWARF 5 string offsets fail verification even without LTO.
dwarf=-gdwarf-5
case $($LINK -Wl,--version) in GNU\ ld*) dwarf=-gdwarf-4 ;; esac
$CC -O2 $dwarf -c $LTO left.c right.c main.c
$LINK -g main.o left.o right.o -o prog
./prog > got
echo '26 68' | diff - got
llvm-dwarfdump --verify prog
address() { llvm-nm prog | grep -E " $1(\..*)?\$" | sed 's/^/0x/; s/ .*//'; }
# The outermost frame at a function's first byte is the function itself.
frame() { llvm-symbolizer --obj=prog --basenames --output-style=GNU "$(address "$1")" | tail -1; }
{ frame left; frame right; frame main; } | cut -d' ' -f1 > lines
printf '%s\n' left.c:3 right.c:5 main.c:3 | diff - lines
llvm-dwarfdump --name=origin prog > variable
grep DW_AT_location variable
grep -E 'DW_AT_decl_line.*\(2\)' variable
