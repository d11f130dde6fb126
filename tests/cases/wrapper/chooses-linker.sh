#!/bin/bash
# Each name runs its linker; plain ld.ingot runs the compiler's default, and INGOT_LINKER overrides.
source "$TESTS/prelude.sh"

banner() { "$@" --version | sed -nE '1s/^(GNU gold|GNU ld|mold).*/\1/p'; }
prints "$(banner ld)" banner ld.ingot
prints 'GNU gold' banner ld.ingot-gold
prints 'GNU ld' banner ld.ingot-bfd
prints mold banner ld.ingot-mold
prints mold banner env INGOT_LINKER=mold ld.ingot-gold
fails_with 'absent: no such linker.*INGOT_LINKER' env INGOT_LINKER=absent ld.ingot

mkdir only-bfd disguised default-mold default-lld
ln -s "$(command -v ld.bfd)" only-bfd
prints 'GNU ld' banner env PATH="$PWD/only-bfd" "$STAGE/bin/ld.ingot"
fails_with 'ld.mold is not on PATH; install it' env PATH="$PWD/only-bfd" "$STAGE/bin/ld.ingot-mold"
fails_with 'install binutils' env PATH="$PWD/disguised" "$STAGE/bin/ld.ingot"

ln -s "$(command -v mold)" default-mold/ld
prints mold banner env PATH="$PWD/default-mold:$PATH" ld.ingot
prints mold banner env COMPILER_PATH="$PWD/default-mold" ld.ingot
# lld ignores plugins.
ln -s "$(command -v ld.lld)" default-lld/ld
prints 'GNU ld' banner env PATH="$PWD/default-lld:$PATH" ld.ingot

# Under a real linker's name, the wrapper must not find itself.
ln -s "$STAGE/bin/ingot-ld" disguised/ld.bfd
prints 'GNU ld' banner env PATH="$PWD/disguised:$PATH" ld.bfd

# A cross GNU ld wins over the host's gold, which has no RISC-V target.
mkdir cross
printf '#!/bin/sh\necho cross linker\n' > cross/riscv64-linux-gnu-ld
chmod +x cross/*
prints 'cross linker' env PATH="$PWD/cross:$PATH" $CC --target=riscv64-linux-gnu -fuse-ld=ingot -Wl,--version
