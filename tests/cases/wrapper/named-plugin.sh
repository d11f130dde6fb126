#!/bin/bash
# A libingot.so on the link line is used in place of LLVMgold and of the installed plugin.
# matrix: gold bfd mold
source "$TESTS/prelude.sh"

write_program
mkdir bin
cp -P "$STAGE"/bin/{ingot-ld,ld.ingot-$LINKER} bin
use_installation "$PWD"
fails_with 'libingot.so: the plugin is missing; run .ingot setup' $LINK main.c answer.c -o prog
$LINK -Wl,-plugin,"$PLUGIN" main.c answer.c -o prog
check_program prog
