#!/bin/bash
# The generators choose the same definitions as LLVM's.
source "$TESTS/cases/liblto/client.bash"

cat > first.c <<'SOURCE'
#include <stdio.h>
__attribute__((weak)) int strong(void) { return 1; }
__attribute__((weak)) int both_weak(void) { return 1; }
__attribute__((weak)) int native(void) { return 1; }
char common[4];
int dead_reference(void);
int dead(void) { return dead_reference(); }
int main(void) { printf("%d %d %d\n", strong(), both_weak(), native() + common[0]); }
SOURCE
cat > second.c <<'SOURCE'
int strong(void) { return 2; }
__attribute__((weak)) int both_weak(void) { return 2; }
char common[64];
SOURCE
echo 'int native(void) { return 3; }' > native.c
$CC -O2 -flto=thin -fcommon -c first.c second.c
for library in theirs ours; do
  $library add first.o add second.o preserve main preserve native preserve common compile $library.o
  $library thin-add first.o thin-add second.o thin-pic 1 thin-preserve main \
    thin-cross native thin-cross strong thin-cross both_weak thin-cross common thin-process $library
  for objects in $library.o "${library}0.o ${library}1.o"; do
    $CC $objects native.c -o prog
    prints '2 1 3' ./prog
  done
done
diff <(global_symbols theirs.o) <(global_symbols ours.o)
llvm-nm --format=posix ours.o | grep -E '^common C \w+ 40$'

# A preserved inline function is kept though unused, and a Mach-O linker may still hide it.
cat > inline.ll <<'SOURCE'
target datalayout = "e-m:o-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-apple-macosx11.0"
define linkonce_odr void @anywhere() local_unnamed_addr { ret void }
define linkonce_odr void @compared() { ret void }
define linkonce_odr void @unwanted() { ret void }
SOURCE
llvm-as inline.ll -o inline.o
for library in theirs ours; do
  $library set inline.o preserve _anywhere preserve _compared optimize write $library.bc generate $library.o
  llvm-nm -m $library.o | cut -d' ' -f2- > $library.txt
done
diff theirs.txt ours.txt
grep 'automatically hidden _anywhere' ours.txt
llvm-dis ours.bc -o - | grep 'define linkonce_odr void @compared'

# Of these comdats the linker wants the largest, which is not the first.
for size in 1 2; do
  llvm-as -o table$size.o <<SOURCE
target datalayout = "e-m:w-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-windows-msvc"
\$table = comdat largest
@0 = private constant [$size x i64] zeroinitializer, comdat(\$table)
@table = alias i64, ptr @0
SOURCE
done
ours add table1.o add table2.o add table1.o preserve table write table.bc
llvm-dis table.bc -o - | grep -F '[2 x i64]'

# The optimiser makes this printf a puts, which must then be the program's own.
cat > hello.c <<< 'int printf(const char *, ...); int main(void) { printf("hello\n"); }'
cat > puts.c <<< 'long write(int, const void *, long); int puts(const char *text) { return write(1, "own\n", 4); }'
$CC -O1 -Xclang -disable-llvm-passes -flto -c hello.c puts.c
ours add hello.o add puts.o preserve main compile hello-lto.o
$CC hello-lto.o -o prog
prints own ./prog
