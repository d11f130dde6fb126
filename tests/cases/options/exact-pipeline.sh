#!/bin/bash
# With exact-pipeline the machine code is LLVMgold's.
# matrix: full thin
source "$TESTS/prelude.sh"

$CC -O2 -c $LTO "$ROOT"/examples/demo/*.c
$LINK ./*.o $(opt exact-pipeline split-size=1) -o ours
$CC -O2 $LTO -fuse-ld=gold ./*.o -o theirs
is_linked_by_ingot theirs && fail 'LLVMgold was not used'
for program in ours theirs; do llvm-objcopy -O binary --only-section=.text $program $program.text; done
cmp ours.text theirs.text
