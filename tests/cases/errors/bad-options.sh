#!/bin/bash
# A wrong option fails the link, with a suggestion where one is near.
# matrix: gold bfd mold
source "$TESTS/prelude.sh"

write_program
$CC -O2 -c $LTO main.c answer.c
refuses() {
  fails_with "$2" $LINK main.o answer.o "-Wl,-plugin-opt=$1" -o prog
  [[ ! -e prog ]]
}
refuses save-tmps "did you mean 'save-temps'"
refuses -cache-dir=x "Ingot has 'cache-dir=DIR'"
refuses -inline-treshold=5 'inline-threshold'
refuses jobs=many "'jobs=many'.*a number from 0 to 4096"
INGOT_OPTIONS=sumary refuses O2 "INGOT_OPTIONS.*did you mean 'summary'"
[[ $LINKER == gold ]] || exit 0

refuses -inline-threshold=high high
refuses cache-policy=size=1 "unknown key 'size'"
refuses save-temps=never 'choose resolution'
refuses lto-newpm-passes=nonsense nonsense
refuses lto-aa-pipeline=nonsense nonsense
refuses mtriple=nonsense nonsense
refuses @absent absent
refuses -codegen-data-thinlto-two-rounds 'does not support'
for option in sample-profile cs-profile-path load-pass-plugin time-trace stats-file obj-path opt-remarks-filename; do
  refuses $option=absent/file absent/file
done
for option in sample-profile cs-profile-path load-pass-plugin; do refuses $option=main.c main.c; done
refuses dwo_dir=main.c/dwo main.c/dwo
refuses opt-remarks-format=xml xml
holds "'-mcpu=znver3' has no effect; use -plugin-opt=mcpu=" $LINK main.o answer.o $(opt -mcpu=znver3) -o prog
holds 'no effect without thinlto-index-only' $LINK main.o answer.o $(opt thinlto-emit-imports-files) -o prog
