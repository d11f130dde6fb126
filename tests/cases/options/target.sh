#!/bin/bash
# The CPU, features, triple and relocation options reach the code generator.
# matrix: full thin
source "$TESTS/prelude.sh"

cat > count.ll <<'EOF'
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
@outside = external global i32
define i32 @main() {
  %value = load i32, ptr @outside
  %bits = call i32 @llvm.ctpop.i32(i32 %value)
  ret i32 %bits
}
EOF
assemble count.ll count.o
object=out
[[ $MODE == full ]] || object=out1
assembly() { ld.ingot -shared count.o -plugin-opt=emit-asm "${@/#/-plugin-opt=}" -o out && cat $object; }

omits popcnt assembly
holds 'outside@GOTPCREL' assembly
for option in mcpu=haswell mattr=+popcnt -mattr=+popcnt; do holds popcnt assembly $option; done
omits '\.Lmain.local' assembly relocation-model=static
sed "1c $($CC --target=aarch64-linux-gnu -S -emit-llvm -xc /dev/null -o - | grep datalayout)" count.ll > arm.ll
assemble arm.ll count.o
holds 'cnt\s+v[0-9]' assembly mtriple=aarch64-linux-gnu
holds 'cnt\s+v[0-9]' assembly default-triple=aarch64-linux-gnu
assemble count.ll count.o

relocations() { ld.ingot -r count.o -plugin-opt=relocation-model=pic "${@/#/-plugin-opt=}" -o out.o && llvm-readelf -r out.o; }
holds 'R_X86_64_GOTPCREL ' relocations
holds 'GOTPCRELX' relocations relax-relocations

echo 'int table[9]; int *where(int n) { return table + n; }' > table.c
$CC -O2 -fno-pic -c $LTO table.c -o count.o
omits 'R_X86_64_32S? ' relocations
holds 'R_X86_64_32S? ' relocations relocation-model=static
# LLVM takes this for PIC on x86-64.
omits 'R_X86_64_32S? ' relocations relocation-model=dynamic-no-pic
