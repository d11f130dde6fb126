#!/bin/bash
# make install honours DESTDIR and any PREFIX, and make uninstall removes only its files.
# engines: 22
source "$TESTS/prelude.sh"

prefix=$'/it\'s  "my" \xc3\xa9 prefix'
mkdir -p "root$prefix/bin"
touch "root$prefix/bin/bystander"
built_make install DESTDIR="$PWD/root" PREFIX="$prefix"

# Nothing may depend on where it was built or installed.
mv root moved
check_installation "$PWD/moved$prefix"
prints '' find moved -lname '/*' ! -lname '/usr/*/libLLVM*'
readelf -d "moved$prefix"/{bin/ingot,bin/ingot-ld,lib/ingot/libingot.so} > dynamic
lacks "$ROOT|$TARGET_DIR" dynamic

built_make uninstall PREFIX="$PWD/moved$prefix"
prints "moved$prefix/bin/bystander" find moved ! -type d
fails_with 'not installed in' built_make uninstall PREFIX="$PWD/moved$prefix"
fails_with 'use LLVM=system or LLVM=tuned' built_make install LLVM=other PREFIX="$PWD/unused"
