#!/bin/bash
# With -fno-semantic-interposition, a library uses its own exported functions from every partition.
# matrix: all
source "$TESTS/prelude.sh"

cat > library.c <<'EOF'
__attribute__((noinline)) int inner(int n) { return n + 41; }
__attribute__((noinline)) int outer(int n) { return inner(n) * 2; }
int (*address(void))(int) { return inner; }
EOF
cat > main.c <<'EOF'
#include <stdio.h>
int outer(int), (*address(void))(int);
int inner(int n) { return 0; }
int main(int argc, char **argv) { printf("%d %d\n", outer(argc), address()(argc)); }
EOF
$LINK -fPIC -fno-semantic-interposition -shared library.c -o library.so
$CC main.c ./library.so -o prog
prints '84 42' ./prog
llvm-nm -D library.so > exported
lacks llvm exported

# A pointer in the library's data equals the one that an executable without PIE has.
cat > table.c <<'EOF'
int handler(int n) { return n + 1; }
int (*table[])(int) = {handler};
int second(int) __attribute__((alias("handler")));
int (*address_of_second(void))(int) { return second; }
int is_registered(int (*function)(int)) { return table[0] == function; }
EOF
echo 'int handler(int), is_registered(int (*)(int)); int main(void) { return !is_registered(handler); }' > user.c
$LINK -fPIC -fno-semantic-interposition -shared table.c -o table.so
$CC -fno-pic -no-pie user.c ./table.so -o prog
./prog

# Code compiled without -fPIC reaches variables that way too.
echo 'int counter, *place = &counter; void set(int n) { counter = n; } int get(void) { return counter + *place; }' > counter.c
echo 'void set(int); int get(void); int main(void) { set(21); return get() != 42; }' > user.c
$CC -O2 -fno-pic -c $LTO counter.c
$LINK -shared counter.o -o counter.so
$CC user.c ./counter.so -o prog
./prog
