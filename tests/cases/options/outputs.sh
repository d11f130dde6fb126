#!/bin/bash
# emit-llvm, emit-asm, disable-output and obj-path= leave the files that LLVMgold leaves.
# matrix: full thin gold bfd mold
source "$TESTS/prelude.sh"

write_program
$CC -O2 -c $LTO main.c answer.c
mkdir out
# leaves FILES OPTION
leaves() {
  rm -f out/*
  $LINK main.o answer.o $(opt $2) -o out/prog
  prints "$1" bash -c 'ls out | xargs'
}
if [[ $MODE == full ]]; then
  bitcode=prog assembly=prog objects='lto prog' main=''
else
  bitcode='prog prog1 prog2' assembly='prog1 prog2' objects='lto lto1 lto2 prog' main=1
fi
leaves "$bitcode" emit-llvm
holds 'call.*@answer' llvm-dis out/prog$main -o -
leaves '' disable-output
leaves "$objects" obj-path=out/lto
check_program out/prog
$CC out/lto* -o again
check_program again
leaves "$assembly" emit-asm
$CC -x assembler out/* -o again
check_program again
