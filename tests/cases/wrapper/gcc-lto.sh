#!/bin/bash
# GCC's own LTO still works through the wrapper.
# matrix: gold bfd mold latest
source "$TESTS/prelude.sh"

write_program
mkdir wrappers
ln -s "$STAGE/bin/ingot-ld" "wrappers/ld.$LINKER"
gcc -O2 -flto -c main.c answer.c
gcc -O2 -flto -Bwrappers -fuse-ld=$LINKER main.o answer.o -o prog
prints 42 ./prog
nm prog > symbols
lacks ' answer$' symbols

# GCC can drive a link of LLVM bitcode too. mold takes one plugin, so it has to be told which.
$CC -O2 $LTO -c main.c answer.c
plugin=()
if [[ $LINKER == mold ]]; then plugin=("-Wl,-plugin,$PLUGIN"); fi
gcc -Bwrappers -fuse-ld=$LINKER "${plugin[@]}" main.o answer.o -o prog
check_program prog

# The two kinds of IR can refer to each other.
[[ $LINKER != mold ]] || exit 0
for pair in 'main answer' 'answer main'; do
  read -r for_gcc for_clang <<< "$pair"
  gcc -O2 -flto -c $for_gcc.c
  $CC -O2 $LTO -c $for_clang.c
  gcc -O2 -flto -Bwrappers -fuse-ld=$LINKER main.o answer.o -o prog
  linked_by_ingot prog
  prints 42 ./prog
done
