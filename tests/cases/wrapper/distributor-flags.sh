#!/bin/bash
# The lld flags that clang passes for a distributor become plugin options.
source "$TESTS/prelude.sh"

cat > linker <<'SCRIPT'
#!/bin/sh
printf '%s\n' "$@"
SCRIPT
chmod +x linker
write_program
$CC -c -flto=thin main.c
INGOT_LINKER=$PWD/linker $CC -flto=thin -fuse-ld=ingot main.o \
  -fthinlto-distributor='my distributor' -Xthinlto-distributor=--jobs=2 > arguments
grep -xF -- "$PLUGIN" arguments
grep -xF -- '-plugin-opt=thinlto-distributor=my distributor' arguments
grep -xF -- '-plugin-opt=thinlto-distributor-arg=--jobs=2' arguments
grep -x -- '-plugin-opt=thinlto-remote-compiler=.*clang.*' arguments
lacks '^--thinlto|LLVMgold' arguments
