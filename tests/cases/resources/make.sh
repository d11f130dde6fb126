#!/bin/bash
# Four links under make -j2 run two tasks at once at most, and a link alone takes the spare slot.
# matrix: gold mold
source "$TESTS/prelude.sh"

build_probe
write_parts
$CC -O2 -c -flto=thin ./*.c
probed="$LINK $(echo ./*.o) $(opt load-pass-plugin=$PROBE -probe-delay=40 jobs=4)"
cat > Makefile <<EOF
all: prog1 prog2 prog3 prog4
prog%: ; +$probed -Wl,-plugin-opt=time-trace=\$@.trace -o \$@
unmarked: ; $probed -o \$@
EOF
$probed -o alone
make -j2 2> complaints
lacks . complaints
prints 2 most_at_once prog?.trace
make -j2 prog5
prints 2 most_at_once prog5.trace
# Without a +, make 4.3 names the jobserver's descriptors but closes them, and the linker reuses them.
make -j2 unmarked 2> complaints
lacks . complaints
for program in prog? unmarked; do cmp alone $program; done
prints 21 ./alone
