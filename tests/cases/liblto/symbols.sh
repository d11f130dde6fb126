#!/bin/bash
# Modules have the symbols, attributes and other properties that LLVM's library reports.
source "$TESTS/cases/liblto/client.bash"

cat > kinds.c <<'SOURCE'
#pragma comment(lib, "m")
int common, data = 1;
_Alignas(64) const char constant[] = "text";
_Thread_local int per_thread = 2;
static int local_data;
extern int undefined_data, maybe(void) __attribute__((weak)), undefined(const char *);
__attribute__((weak)) int weak_data = 3;
__attribute__((visibility("hidden"))) int hidden(void) { return local_data++; }
__attribute__((aligned(32), noinline)) static int local(void) { return undefined("private"); }
__attribute__((constructor)) void start(void) { data = local() + maybe() + undefined_data; }
SOURCE
cat > elf.c <<'SOURCE'
int data = 1, in_asm(void);
extern int data_alias __attribute__((alias("data")));
__attribute__((visibility("protected"))) int code(void) { return in_asm(); }
int code_alias(void) __attribute__((weak, alias("code")));
static void *choose(void) { return code; }
int chosen(void) __attribute__((ifunc("choose")));
__asm__(".globl in_asm, asm_only\nin_asm: asm_only: asm_local: call asm_wants\n.weak asm_weak\nasm_weak: jmp code");
SOURCE
cat > inline.cpp <<'SOURCE'
struct Shape { virtual int sides() { static int calls; return ++calls; } };
template <class T> T twice(T n) { return n + n; }
template int twice(int);
__attribute__((noinline)) inline Shape *make() { return new Shape; }
#ifdef _WIN32
__declspec(dllexport)
#endif
int use() { return make()->sides(); }
SOURCE
cat > objc.ll <<'SOURCE'
target datalayout = "e-m:o-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:128-n8:16:32-S128"
target triple = "i386-apple-macosx10.6"
@0 = internal global i8 0
@own = private constant [4 x i8] c"Own\00"
@base = private constant [5 x i8] c"Base\00"
@open = private constant [5 x i8] c"Open\00"
@used = private constant [5 x i8] c"Used\00"
@class = internal global { i32, i32, i32 } { i32 0, i32 ptrtoint (ptr @base to i32), i32 ptrtoint (ptr @own to i32) }, section "__OBJC,__class,regular"
@category = internal global { i32, i32 } { i32 0, i32 ptrtoint (ptr @open to i32) }, section "__OBJC,__category,regular"
@reference = internal global i32 ptrtoint (ptr @used to i32), section "__OBJC,__cls_refs,literal_pointers"
!llvm.linker.options = !{!0}
!0 = !{!"-framework", !"Cocoa"}
SOURCE
llvm-as objc.ll -o objc.o
$CC -target x86_64-linux-gnu -flto -O1 -c elf.c
for target in x86_64-linux-gnu arm64-apple-macos11 i686-pc-windows-msvc; do
  $CC -target $target -flto=thin -O1 -g -fcommon -c kinds.c -o c-$target.o
  $CXX -target $target -flto -O1 -c inline.cpp -o c++-$target.o
done
$CC -c kinds.c -o native
: > empty
cat elf.o elf.o > elf.o.twice

steps=(recognise native recognise empty recognise elf.c open elf.o)
for object in *.o; do steps+=(describe "$object"); done
theirs "${steps[@]}" > expected
ours "${steps[@]}" > seen
diff expected seen
for line in 'constant 1986' '.objc_class_name_Own 19c0' 'asm needs asm_wants' 'library m' \
  'options: -framework Cocoa' 'cpu 100000c 0' '__Z4makev 2ba0' '_Z4makev 6ba0'; do
  grep -xF "$line" seen
done
