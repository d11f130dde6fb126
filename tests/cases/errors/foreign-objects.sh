#!/bin/bash
# Empty files, other architectures and the LTO objects of GCC each link or get a message that names them.
# matrix: full thin gold bfd mold
source "$TESTS/prelude.sh"

write_program
$CC -O2 -c $LTO main.c answer.c

# An empty module is sound. An empty file is the linker's to judge.
$CC -c $LTO -xc /dev/null -o nothing.o
$LINK nothing.o main.o answer.o -o prog
prints 42 ./prog
: > empty.o
if $LINK main.o answer.o empty.o -o prog; then prints 42 ./prog; else fails_with empty.o $LINK main.o answer.o empty.o -o prog; fi

for target in aarch64-linux-gnu i686-linux-gnu x86_64-linux-gnux32 x86_64-apple-macos13 x86_64-windows-gnu; do
  $CC -O2 -c $LTO --target=$target answer.c -o foreign.o
  fails_with 'foreign.o.*one target' $LINK main.o foreign.o -o out
  [[ ! -e out ]]
done

# A first module that names no target does not let the others disagree.
$CC -S -emit-llvm -xc /dev/null -o - | grep -v '^target triple' | llvm-as -o neutral.o
$CC -O2 -c $LTO --target=x86_64-linux-gnux32 answer.c -o foreign.o
fails_with 'foreign.o.*one target' $LINK neutral.o main.o foreign.o -o out

# mold wants a plugin to claim even those objects of GCC's that have native code too.
gcc -O2 -c -flto -ffat-lto-objects answer.c -o fat.o
if [[ $LINKER == mold ]]; then
  fails_with 'fat.o: not claimed.*same compiler' $LINK main.o fat.o -o out
else
  $LINK main.o fat.o -o prog
  prints 42 ./prog
fi
gcc -O2 -c -flto answer.c -o slim.o
fails_with 'slim.o: (plugin needed|not claimed)' $LINK main.o slim.o -o out
[[ ! -e out ]]
