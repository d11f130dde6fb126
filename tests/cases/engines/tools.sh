#!/bin/bash
# ar, nm, `ingot run`, `ingot backend`, distributed jobs and libLTO take the bitcode of both versions.
# matrix: thin
# engines: 23
source "$TESTS/cases/engines/both.bash"

write_program
$OLD_CC -O2 -c $LTO main.c
$CC -O2 -c $LTO answer.c

ar --plugin "$PLUGIN" rc both.a main.o answer.o
nm --plugin "$PLUGIN" --print-armap both.a > symbols
grep -x 'main in main.o' symbols
grep -x 'answer in answer.o' symbols

ingot run main.o answer.o -r=main.o,{main\,plx,printf\,,answer\,} -r=answer.o,answer,pl -o run
$CC run.? -o prog
check_program prog

# Only its index shows that the older module needs the newer engine.
$ANY_LINK main.o answer.o $(opt thinlto-index-only) -o unused
for module in main answer; do ingot backend -fPIC $module.o -fthinlto-index=$module.o.thinlto.bc -o $module.native; done
linked_by_ingot main.native answer.native
$CC ./*.native -o prog
check_program prog

$OLD_CC -O2 -c $LTO answer.c
ingot backend answer.o --plugin-opt=llvm-version=23 -o answer.native
linked_by_ingot answer.native
distribute $LINK main.o answer.o $(opt llvm-version=23) -o prog
prints 2 grep -c . sent
check_program prog

echo 'int puts(const char *); const char *lto_get_version(void); int main(void) { puts(lto_get_version()); }' > version.c
$CC version.c -L"$STAGE/lib/ingot" -lingot -Wl,-rpath,"$STAGE/lib/ingot" -o version
holds 'LLVM version 22\.' ./version
INGOT_OPTIONS=llvm-version=23 holds 'LLVM version 23\.' ./version
