#!/bin/bash
# save-temps keeps every stage, or the ones named, and does not change the program.
# matrix: full thin
source "$TESTS/prelude.sh"

write_program
mkdir out
$CC -O2 -c $LTO main.c -o out/main.o
$CC -O2 -c $LTO answer.c -o out/answer.o
$LINK out/main.o out/answer.o -o plain
saved() {
  find out -type f ! -name main.o ! -name answer.o -delete
  $LINK out/main.o out/answer.o $(opt "$@") -o out/prog
  cmp plain out/prog
  (cd out && printf '%s\n' * | grep -vxE 'main.o|prog|answer.o.*' | xargs)
}
merged='prog.0.0.preopt.bc prog.0.2.internalize.bc'
if [[ $MODE == full ]]; then
  prints "$merged prog.0.4.opt.bc prog.0.5.precodegen.bc prog.lto.o prog.resolution.txt" saved save-temps
  prints 'prog.0.4.opt.bc prog.lto.o' saved save-temps=opt save-temps=prelink
else
  stages=$(echo main.o.{0.preopt,1.promote,2.internalize,3.import,4.opt,5.precodegen}.bc)
  prints "$stages $merged prog.index.bc prog.index.dot prog.lto.o1 prog.lto.o2 prog.resolution.txt" saved save-temps
  prints 'main.o.3.import.bc prog.index.bc prog.index.dot' saved save-temps=import save-temps=combinedindex
  holds 'available_externally.*@answer' llvm-dis out/main.o.3.import.bc -o -
fi
prints prog.resolution.txt saved save-temps=resolution
grep -x -- '-r=out/main.o,main,plx' out/prog.resolution.txt
