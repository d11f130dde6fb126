#!/bin/bash
# A second link writes the same .dwo files, remarks, temporaries and warnings as the first.
# matrix: full thin split
source "$TESTS/prelude.sh"

write_parts
echo 'void warned(void) __attribute__((warning("do not call this")));
__attribute__((constructor)) static void call(void) { warned(); }' > warns.c
echo 'void warned(void) {}' | $CC -c -x c - -o native.obj
$CC -O2 -g -gsplit-dwarf -c $LTO ./*.c
twice() {
  for round in first second; do
    rm -rf $round
    mkdir out
    $LINK ./*.o native.obj $(opt cache-dir=cache "$@") -o out/prog 2> out/messages
    mv out $round
  done
  diff -r first second
}
twice dwo_dir=out/dwo -pass-remarks=asm-printer -pass-remarks-analysis=asm-printer
grep 'do not call this' second/messages
grep 'instructions in function' second/messages
holds '"part3"' llvm-dwarfdump second/dwo/*.dwo
holds 'Cache hits: (1/1 links|0/0 links, 8/8)' $LINK ./*.o native.obj -o prog \
  $(opt cache-dir=cache dwo_dir=out/dwo -pass-remarks=asm-printer -pass-remarks-analysis=asm-printer summary)
rm -r out
twice opt-remarks-filename=out/remarks
grep -q asm-printer second/remarks*
twice save-temps
[[ -s second/prog.0.0.preopt.bc ]]
