#!/bin/bash
# An installation has its own copy of Rust's libLLVM, and its engine runs on any other build of that version.
# matrix: full
# engines: 23
source "$TESTS/prelude.sh"

library=lib/ingot/llvm-23/libLLVM.so
prints '' find "$STAGE" -lname "$(rustc --print sysroot)/*"
omits 'LLVM|RUNPATH|RPATH' readelf -d "$STAGE"/lib/ingot/{libingot.so,llvm-23/libingot_engine.so} "$INGOT"

cp -al "$STAGE" prefix
use_installation "$PWD/prefix"
other=$(realpath "$(ldd "$LLVMGOLD" | awk '/libLLVM/ { print $3 }')")
ln -sf "$other" prefix/$library
write_program
$LINK main.c answer.c -o prog
check_program prog
if cmp -s "$other" "$STAGE/$library"; then skip 'this system has one libLLVM 23'; fi

# A tarball may be unpacked where a library is missing, and a link may lead to the wrong one.
rm prog
ln -sf absent prefix/$library
fails_with 'LLVM 23.*uses LLVM 22|engines are missing' $LINK main.c answer.c -o prog
[[ -v LLVM_22_DIR ]] || exit 0
ln -sf "$(realpath prefix/lib/ingot/llvm-22/libLLVM.so)" prefix/$library
fails_with "$library is not LLVM 23" $LINK main.c answer.c -o prog
