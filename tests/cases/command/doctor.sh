#!/bin/bash
# ingot doctor passes a good installation, and says how to mend each kind of bad one.
source "$TESTS/prelude.sh"

ingot doctor > report
grep "^ok  *engine for LLVM $LLVM_MAJOR: runs on /" report
lacks FAIL report
for flags in '-flto=thin -fuse-ld=ingot' '-flto -fuse-ld=ingot-'{gold,bfd,mold}; do
  grep "^ok  *$flags: linked by Ingot $VERSION (LLVM $LLVM_MAJOR\." report
done

compiler() {
  printf '#!/bin/sh\n%s\n' "$1" > compiler
  chmod +x compiler
}
fails_with 'FAIL  compiler: gcc is not clang.*CC=clang-2.' env CC=gcc ingot doctor
fails_with 'FAIL  compiler: cannot run absent.*install clang-2.' ingot doctor --cc absent
compiler 'echo clang version 99.1.0'
fails_with 'is clang 99, and LLVM 2. cannot read its bitcode' ingot doctor --cc ./compiler
compiler 'exec clang "$@" -fuse-ld=gold'
fails_with 'linked, but not through Ingot' ingot doctor --cc ./compiler
fails_with 'FAIL  linker: .*ignores plugins' env INGOT_LINKER=ld.lld ingot doctor
fails_with "ld.ingot is not on PATH; add $STAGE/bin" env PATH="${PATH#*:}" "$INGOT" doctor

cp -al "$STAGE" other
fails_with 'belongs to another installation' other/bin/ingot doctor
use_installation "$PWD/other"
rm other/lib/ingot/libingot.so
echo damaged > other/lib/ingot/libingot.so
fails_with 'FAIL  -flto -fuse-ld=ingot:' ingot doctor
grep -a 'other/lib/ingot/libingot.so' errors
rm other/lib/ingot/libingot.so
fails_with 'the plugin is missing; run .ingot setup' ingot doctor
