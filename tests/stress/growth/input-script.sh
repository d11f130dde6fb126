#!/bin/bash
# Link time is linear in the number of files that a linker script lists.
source "$TESTS/prelude.sh"

echo 'int main(void) { return 0; }' > main.c
: > empty.c
$CC -O2 -c $LTO main.c
$CC -c empty.c
mkdir objects
python3 -c 'import os; [os.link("empty.o", f"objects/unit{index:05}.o") for index in range(15000)]'
echo "INPUT($(echo objects/*.o))" > inputs.ld
# A linear link takes under 1 s of CPU time.
(ulimit -t 3; $LINK main.o inputs.ld -o prog)
