#!/bin/bash
# `ingot backend` obeys the flags that clang takes, and refuses the rest.
# matrix: thin
source "$TESTS/prelude.sh"

cat > add.c <<'SOURCE'
int count;
void add(int *restrict to, int *restrict from) { for (int i = 0; i < 1024; i++) to[i] += from[i]; }
int *address(void) { return &count; }
SOURCE
$CC -O2 -g -fPIC -c $LTO add.c
$LINK -shared add.o -o add.so -Wl,-plugin-opt=thinlto-index-only
backend=(ingot backend -c -x ir add.o -fthinlto-index=add.o.thinlto.bc)

"${backend[@]}" -O2 -S -emit-llvm -o O2.ll
grep '<4 x i32>' O2.ll
for flag in -O0 -fno-vectorize; do
  "${backend[@]}" $flag -emit-llvm -o scalar.bc
  llvm-dis scalar.bc
  grep 'define.*@add' scalar.ll
  lacks 'x i32>' scalar.ll
done

"${backend[@]}" -S -fPIC -ffunction-sections --target=x86_64-linux-gnu -o pic.s
grep 'count@GOTPCREL' pic.s
grep -F .text.add pic.s
"${backend[@]}" -S -fno-pic -fno-function-sections -faddrsig -o static.s
grep -F .addrsig static.s
lacks '\.text\.add' static.s
"${backend[@]}" -gsplit-dwarf -o split.o
linked_by_ingot split.o
readelf -S split.dwo | grep -F .debug_info.dwo
"${backend[@]}" --plugin-opt=dwo_dir=dwarf -o other.o
grep -qaF dwarf/other.dwo other.o
test -s dwarf/other.dwo

fails_with 'its index knows only add.o' ingot backend ./add.o -fthinlto-index=add.o.thinlto.bc -o bad.o
fails_with 'its index cannot be read' ingot backend add.o -fthinlto-index=add.c -o bad.o
fails_with 'missing.bc' ingot backend add.o -fthinlto-index=missing.bc -o bad.o
fails_with "unknown option '-ffast-math'" "${backend[@]}" -ffast-math -o bad.o
fails_with 'drop lto-partitions=' "${backend[@]}" --plugin-opt=lto-partitions=2 -o bad.o
fails_with 'takes no index' "${backend[@]}" --regular -o bad.o
fails_with '2 modules' "${backend[@]}" other.o -o bad.o
test ! -e bad.o
