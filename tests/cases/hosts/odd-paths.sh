#!/bin/bash
# Inputs, outputs and side files may have spaces, quotes, percent signs and bytes that are not UTF-8.
# matrix: thin gold bfd mold
source "$TESTS/prelude.sh"

odd=$'a b\'"%s%n;\\\xff'
write_program
mkdir -- "$odd"
$CC -O2 -g -c $LTO main.c -o "$odd/$odd.o"
$CC -O2 -g -c $LTO answer.c
$AR rcs libanswer.a answer.o
mv libanswer.a "$odd/lib$odd.a"
link() { TMPDIR=$PWD/$odd $LINK "$odd/$odd.o" -L"$odd" -l"$odd" "${@/#/-Wl,-plugin-opt=}" -o "$odd/prog"; }
link "cache-dir=$odd/cache" "time-trace=$odd/trace" "dwo_dir=$odd/dwo" summary
check_program "$odd/prog"
jq -e .traceEvents[0] "$odd/trace"
compgen -G '*/cache/llvmcache-*'
compgen -G '*/dwo/*.dwo'
link save-temps "opt-remarks-filename=$odd/remarks"
[[ -s $odd/prog.resolution.txt && -f $odd/remarks ]]

head -c 100 answer.o > "$odd/$odd.o"
fails_with "a b'\"%s%n;.*damaged" link
