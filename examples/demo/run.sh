#!/bin/bash
# Links three C files without LTO and through Ingot, and shows what became of main's calls.
#
#   run.sh PREFIX    (where Ingot is installed; the programs go to PREFIX/demo)
set -euo pipefail

prefix=$(realpath -- "$1")
PATH=$prefix/bin:$PATH
mkdir -p "$prefix/demo"
cp -- "$(dirname "$0")"/*.[ch] "$prefix/demo"
cd "$prefix/demo"

show() {
  echo "\$ $*"
  "$@"
}

show_calls() {
  echo "main calls: $(objdump --disassemble=main "$1" | sed -nE 's/.*\s(call|bl)\s.*<([a-z]+).*/\2/p' | xargs)"
}

echo 'Without link-time optimisation:'
show clang-22 -O2 main.c area.c scale.c -o plain
show_calls plain

echo
echo 'With Ingot:'
show clang-22 -O2 -flto -fuse-ld=ingot main.c area.c scale.c -o optimised
show_calls optimised
show ./optimised
echo "Linked by: $(readelf -p .comment optimised | grep -om1 'Ingot.*')"

echo
echo 'scale() and area() were inlined from their own files, leaving the constant 42 (0x2a):'
objdump --disassemble=main --no-show-raw-insn optimised | sed -n '/<main>:/,/^$/p'
echo 'To use Ingot in your own builds: make install PREFIX=~/.local'
