#!/bin/bash
# A function whose module stores a GUID other than the hash of its name is kept and can be called.
# matrix: full thin
# engines: 23
source "$TESTS/prelude.sh"

write_program
$CC -O2 -c $LTO main.c
cat > answer.ll <<'SOURCE'
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
define i32 @answer(i32 %n) !guid !0 {
  %sum = add i32 %n, 41
  ret i32 %sum
}
!0 = !{i64 123456789}
SOURCE
$CC -O2 -c $LTO -fPIC answer.ll
holds 'guid: 123456789|i64 123456789' llvm-dis answer.o -o -
$LINK main.o answer.o -o prog
prints 42 ./prog
$LINK -shared answer.o -o library.so
holds 'T answer' llvm-nm -D library.so
