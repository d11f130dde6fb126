#!/bin/bash
# A library without a GNU build ID is identified by its contents: a copy hits, and a modified one misses.
# matrix: thin
source "$TESTS/prelude.sh"

cp -a "$STAGE" prefix
mapfile -t libraries < <(find prefix/lib/ingot -type f -name 'libingot*.so')
for library in "${libraries[@]}"; do objcopy --remove-section=.note.gnu.build-id "$library"; done
use_installation "$PWD/prefix"
write_program
$CC -O2 -c $LTO main.c answer.c
link() { $LINK main.o answer.o $(opt cache-dir=cache summary) -o prog; }

holds '0/2 modules' link
holds '2/2 modules' link
check_program prog
compgen -G 'cache/llvmcache.identity-*'

for library in "${libraries[@]}"; do cp "$library" copy && mv copy "$library"; done
holds '2/2 modules' link
for library in "${libraries[@]}"; do echo >> "$library"; done
holds '0/2 modules' link

ingot cache clear cache
omits identity ls cache
