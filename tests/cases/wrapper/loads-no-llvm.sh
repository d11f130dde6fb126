#!/bin/bash
# The wrapper runs on every link, so it must not pay for loading LLVM.
# engines: 22
source "$TESTS/prelude.sh"

ldd "$STAGE/bin/ingot-ld" > libraries
grep libc.so libraries
lacks 'LLVM|libstdc' libraries
