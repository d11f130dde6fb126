#!/bin/bash
# Meson needs CC_LD alone, for programs and shared libraries.
# matrix: full thin
# engines: 22
source "$TESTS/prelude.sh"

write_program
cat > meson.build <<'RULES'
project('example', 'c')
shared_library('shared', 'answer.c')
executable('prog', 'main.c', link_with: static_library('archive', 'answer.c'))
RULES
options=(-Db_lto=true) linker=ingot
# Meson refuses ThinLTO with GNU ld.
if [[ $MODE == thin ]]; then options+=(-Db_lto_mode=thin) linker=$(command -v ld.ingot-gold); fi
env -u AR CC=clang-22 CC_LD=$linker meson setup build --buildtype=release "${options[@]}"
meson compile -C build
check_program build/prog
linked_by_ingot build/libshared.so
