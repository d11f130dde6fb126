#!/bin/bash
# Options and settings take effect, whichever call gives them, in each generator of the process.
source "$TESTS/cases/liblto/client.bash"

compile_program -flto=thin
program=(add main.o add answer.o preserve main)
thin=(thin-add main.o thin-add answer.o thin-preserve main thin-process)
has_answer() { llvm-nm "$1" | grep -E '[tTU] answer'; }

ours early -O0 "${program[@]}" compile first.o dispose "${program[@]}" compile second.o "${thin[@]}" thin
ours store $'-lto-freestanding\t -O0' "${program[@]}" compile stored.o
ours store-array '-inline-threshold -99999 -inlinehint-threshold=-99999' thin-options -O2 "${program[@]}" compile llvm.o
ours thin-options -O0 "${thin[@]}" late
for object in first second thin0 stored llvm late0; do has_answer $object.o; done

ours early '-function-sections -lto-discard-value-names=false -lto-pass-remarks-output remarks.yaml' \
  "${program[@]}" optimize generate sections.o
readelf -SW sections.o | grep -F .text.main
grep -A1 -F -- '--- !Passed' remarks.yaml | grep inline
ours handler store -pass-remarks=inline "${program[@]}" compile out.o | grep "^handler 3: .*'answer' inlined"

llvm-as -o named.o <<'SOURCE'
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
@outside = external global float
@text = private constant [1 x i8] zeroinitializer
declare i64 @strlen(ptr)
define i64 @length() {
  %length = call i64 @strlen(ptr @text)
  ret i64 %length
}
define float @add(float %named) {
  %other = load float, ptr @outside
  %sum = fadd float %named, %other
  ret float %sum
}
SOURCE
# shows TEXT STEP...: the code has the text with these steps, and only with them.
shows() {
  ours "${@:2}" add named.o preserve-all compile out.o
  llvm-objdump -dr out.o | grep -F "$1"
  lacks "$1" default.txt
}
ours add named.o preserve-all write default.bc compile out.o
llvm-objdump -dr out.o > default.txt
shows vaddss cpu haswell
shows vaddss early -mcpu=haswell
shows vaddss early -mattr=+avx
shows strlen store -lto-freestanding
# The new triple must have the module's data layout.
ours triple x86_64-unknown-freebsd add named.o preserve-all compile out.o
holds 'OS/ABI: .*FreeBSD' llvm-readelf -h out.o
ours thin-add named.o thin-cpu haswell thin-process avx
llvm-objdump -d avx0.o | grep vaddss
ours early -lto-discard-value-names=false add named.o preserve-all write names.bc
llvm-dis default.bc names.bc
grep %named names.ll
lacks %named default.ll

if [[ $(uname -m) == x86_64 ]]; then
  ours pic 0 "${program[@]}" compile static.o
  readelf -r static.o | grep 'R_X86_64_32 '
fi
