#!/bin/bash
# Every plugin option that clang generates is taken without a warning, and those with a visible effect have it.
# matrix: full thin
source "$TESTS/prelude.sh"

write_program
echo '_Thread_local int counter; int next(void) { return ++counter; }' > local.c
$CC -O2 -g -fPIC -c $LTO main.c answer.c local.c
link() { omits 'ingot' $LINK main.o answer.o local.o "$@" -o prog && prints 42 ./prog; }
link -Os -flto-jobs=2 -march=x86-64-v2 -glldb -fveclib=libmvec -fsplit-machine-functions -fpartition-static-data-sections
link -Og -gsce -fglobal-isel -mbranches-within-32B-boundaries -fcrash-diagnostics-dir=crashes -save-stats -mno-outline
link -O3 -fno-global-isel -fdiagnostics-show-hotness -fdiagnostics-hotness-threshold=5

# object PATTERN FLAG...: the objects have such a section, symbol or relocation, but only with the flags.
object() {
  describe() { $LINK -shared -g local.o $(opt obj-path=kept) "$@" -o lib.so && llvm-readelf -SsrW kept*; }
  omits "$1" describe
  holds "$1" describe "${@:2}"
}
object '\.debug_aranges' -gdwarf-aranges
object '\.stack_sizes' -fstack-size-section
object __emutls_get_address -femulated-tls
object TLSDESC -mtls-dialect=gnu2
object '\.rela\.text ' -fno-function-sections
object '\.tbss ' -fno-data-sections
object '\.crel\.' -Wa,--crel,--allow-experimental-crel
object __CheckForDebuggerJustMyCode -fjmc
object '\.llvm\.callgraph' -fexperimental-call-graph-section

# Outlining in two rounds: the first link records what it outlined, and the second reads that.
echo 'volatile int a, b, c;
#define SAME(f) __attribute__((minsize)) int f(int n) { a = 1; b = 2; c = 3; a = 4; b = 5; return n; }
SAME(one) SAME(two) SAME(three)' > same.c
# gold learns this target only from a native object, and the link has none.
cross='--target=aarch64-linux-gnu -shared -nostdlib -fuse-ld=ingot-bfd'
$CC --target=aarch64-linux-gnu -O2 -fPIC -c $LTO same.c
$LINK $cross same.o -moutline -fcodegen-data-generate $(opt obj-path=recorded) -o lib.so
llvm-cgdata --merge recorded* -o outlined.cgdata
holds 'Outlined hash tree' llvm-cgdata --show outlined.cgdata
$LINK $cross same.o -moutline -fcodegen-data-use=outlined.cgdata -o lib.so
holds OUTLINED_FUNCTION llvm-nm lib.so
