#!/bin/bash
# An absolute and a relative dwo_dir with the same components do not share a cache entry.
# matrix: full thin
source "$TESTS/prelude.sh"

echo 'int main(void) { return 0; }' > main.c
$CC -O2 -g -gsplit-dwarf -c $LTO main.c
for directory in "$PWD/dwo" "${PWD#/}/dwo"; do
  $LINK main.o -o prog -Wl,-plugin-opt=cache-dir=cache,-plugin-opt=dwo_dir="$directory"
  llvm-dwarfdump prog > dump 2> /dev/null
  grep -qF "(\"$directory/" dump
done
