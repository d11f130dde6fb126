#!/bin/bash
# Hundreds of modules keep their constructors in link order, and their used variables.
source "$TESTS/prelude.sh"

cat > unit.c <<'EOF'
void note(int);
__attribute__((used, retain, section("marks"))) static char mark = 1;
__attribute__((constructor)) static void start(void) { note(NUMBER); }
EOF
cat > main.c <<'EOF'
#include <stdio.h>
extern char __start_marks[], __stop_marks[];
void note(int number) { printf("%d\n", number); }
int main(void) { note(__stop_marks - __start_marks); }
EOF
inputs=()
for number in 0 1 2 3 4 5 6; do $CC -O2 -c $LTO -DNUMBER=$number unit.c -o $number.o; done
for position in {1..600}; do
  cp $((position % 7)).o unit$position.o
  inputs+=("unit$position.o")
  echo $((position % 7))
done > expected
echo 600 >> expected
$LINK -Wl,-plugin-opt=verify "${inputs[@]}" main.c -o prog
./prog | diff expected -

# The lists are whole in the IR that users get to see, too.
$LINK "${inputs[@]}" main.c $(opt emit-llvm) -o merged.bc
$CC merged.bc -o from-ir
./from-ir | diff expected -
