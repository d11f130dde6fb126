#!/bin/bash
# Bad input fails the call that meets it, with a message, and the client lives on.
source "$TESTS/cases/liblto/client.bash"

compile_program -flto=thin
head -c 500 main.o > short.o
cp answer.o again.o
echo 'int main(void) { __asm__("no_such_instruction"); }' > asm.c
echo 'struct S { virtual void f(); }; void S::f() {}' > split.cpp
$CC -flto=thin -c asm.c
$CC -flto=thin -fsplit-lto-unit -c split.cpp
$CC -flto=thin -target riscv64-linux-gnu -c answer.c -o riscv.o
llvm-as -disable-verify -o invalid.o <<SOURCE
$(llvm-dis answer.o -o - | grep ^target)
define i32 @main() {
  %sum = add i32 %sum, 1
  ret i32 %sum
}
SOURCE

for add in add thin-add; do
  finish=(compile out.o)
  [[ $add == add ]] || finish=(thin-process out)
  fails_with 'main.c: not LLVM bitcode' ours $add main.c "${finish[@]}"
  fails_with 'short.o: .*damaged or cut short' ours $add answer.o $add short.o "${finish[@]}"
  fails_with 'split.o: it holds two modules' ours $add split.o "${finish[@]}"
  fails_with 'riscv.o: it is for riscv64' ours $add main.o $add riscv.o "${finish[@]}"
  fails_with 'failed: .*no_such_instruction' ours preserve main $add asm.o "${finish[@]}"
done
fails_with 'missing.o: No such file' ours add missing.o
fails_with "^handler 0: again.o: .*'answer' is also in answer.o" ours handler add answer.o add again.o
fails_with "again.o: .*'answer' is also in answer.o" ours thin-add answer.o thin-add again.o thin-process out
fails_with 'IR is invalid' ours add invalid.o preserve main optimize
fails_with 'no_such_instruction' ours add asm.o preserve main optimize generate out.o
fails_with 'no/out.bc: No such file' ours add main.o write no/out.bc
fails_with 'create folder main.c/objects' ours thin-add main.o thin-folder main.c/objects thin-process out
[[ ! -e out.o && ! -e out0.o ]]

# Apple's linker throws from its handler.
cat > throws.cpp <<'SOURCE'
#include "ingot-lto.h"
#include <stdio.h>
int main() {
  auto generator = lto_codegen_create();
  lto_codegen_set_diagnostic_handler(generator, [](auto, auto, auto) { throw "caught"; }, nullptr);
  try { lto_codegen_write_merged_modules(generator, "no/out.bc"); } catch (const char *text) { puts(text); }
  lto_codegen_dispose(generator);
}
SOURCE
$CXX -I"$ROOT/c-headers" throws.cpp "$PLUGIN" -o throws
prints caught ./throws
