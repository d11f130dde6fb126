#!/bin/bash
# With -gsplit-dwarf each object has a .dwo file, through which a debugger finds inlined frames.
# matrix: full thin default split
source "$TESTS/prelude.sh"

write_program
$CC -O2 -g -gsplit-dwarf -c $LTO main.c answer.c
$LINK -g -gsplit-dwarf main.o answer.o -o prog
check_program prog
omits '"answer"' llvm-dwarfdump --debug-info prog
holds '"answer"' llvm-dwarfdump --debug-info prog?dwo/*.dwo
llvm-dwp -e prog -o prog.dwp
code_of main prog | grep -oE '^ +[0-9a-f]+:' | tr -d ' :' | sed 's/^/0x/' > addresses
holds '^answer$' llvm-symbolizer --obj=prog < addresses
