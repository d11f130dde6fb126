#!/bin/bash
# Remarks are written in either format, filtered by pass and hotness, and printed on request.
# matrix: full thin split
source "$TESTS/prelude.sh"

write_program
$CC -O2 -g -c $LTO main.c answer.c
remarks() { rm -f notes*; $LINK main.o answer.o $(opt opt-remarks-filename=notes "$@") -o prog && cat notes*; }
holds 'Callee: +answer' remarks
grep -E 'Pass: +asm-printer' output
holds 'Pass: +inline' remarks opt-remarks-passes=inline
lacks asm-printer output
holds '^RMRK' remarks opt-remarks-format=bitstream
holds "'answer' inlined into 'main'" $LINK main.o answer.o -Rpass=inline -o prog
$LINK main.o answer.o -fsave-optimization-record -o prog
grep -E 'Callee: +answer' prog*.opt.ld.yaml* prog-opt.ld.yaml* 2> /dev/null > found || [[ -s found ]]

printf 'main:3000:300\n 0: 300\n' > samples
$CC -O2 -g -c $LTO -fprofile-sample-use=samples main.c answer.c
omits Hotness remarks
holds 'Hotness: +30[01]' remarks opt-remarks-with-hotness opt-remarks-hotness-threshold=200
omits Hotness remarks opt-remarks-with-hotness opt-remarks-hotness-threshold=99999
holds 'Hotness: +30[01]' remarks opt-remarks-with-hotness opt-remarks-hotness-threshold=auto
lacks 'Hotness: +0$' output
