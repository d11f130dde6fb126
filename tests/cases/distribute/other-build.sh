#!/bin/bash
# A worker whose build differs from the link's refuses the job, though its version is the same.
# matrix: thin
# engines: 22
source "$TESTS/prelude.sh"

write_parts
$CC -O2 -c $LTO ./*.c
for prefix in local worker; do
  cp -a "$STAGE" $prefix
  objcopy --strip-all --remove-section=.note.gnu.build-id "$prefix/lib/ingot/llvm-$LLVM_MAJOR/libingot_engine.so"
done
link() { distribute $LINK ./*.o -o prog "-Wl,--thinlto-remote-compiler=$PWD/worker/bin/ingot" "$@"; }

fails_with 'the link runs another build' link

# Without build IDs, the contents decide.
use_installation "$PWD/local"
link $(opt cache-dir=same)
prints 21 ./prog
echo >> "worker/lib/ingot/llvm-$LLVM_MAJOR/libingot_engine.so"
fails_with 'the link runs another build' link $(opt cache-dir=different)
omits llvmcache- ls different
