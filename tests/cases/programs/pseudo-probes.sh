#!/bin/bash
# Every function keeps its probes for sample profiles.
# matrix: full thin split
source "$TESTS/prelude.sh"

write_parts
cat part?.c main.c > all.c
$CC -O2 -c $LTO -fpseudo-probe-for-profiling all.c
$LINK all.o -o prog
$LINK all.o $(opt exact-pipeline) -o whole
bytes() { llvm-size -A "$2" | awk -v name="$1" '$1 == name { print $2 }'; }
prints "$(bytes .pseudo_probe_desc whole)" bytes .pseudo_probe_desc prog
# A function whose name has a suffix gets one more record.
(($(bytes .pseudo_probe prog) >= $(bytes .pseudo_probe whole)))
