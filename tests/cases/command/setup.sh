#!/bin/bash
# ingot setup completes a pair of bare programs, can be repeated, and undoes itself.
# engines: 22
source "$TESTS/prelude.sh"

mkdir -p prefix/bin
cp "$STAGE"/bin/{ingot,ingot-ld} prefix/bin
files() { find prefix ! -type d | sort; }
before=$(files)

echo text > wrong.so
fails_with 'wrong.so: not a linker plugin' prefix/bin/ingot setup --plugin wrong.so
fails_with 'cannot read absent.so' prefix/bin/ingot setup --plugin absent.so
prints "$before" files

prefix/bin/ingot setup --plugin "$PLUGIN"
rm prefix/bin/ld.ingot
fails_with 'no working ld.ingot; run .ingot setup' prefix/bin/ingot doctor
prefix/bin/ingot setup
check_installation "$PWD/prefix"

prefix/bin/ingot setup --remove
prints "$before" files
