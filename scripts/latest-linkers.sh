#!/bin/bash
# Installs conda-forge's newest GNU ld and mold, and prints a directory that has them as ld.bfd and ld.mold.
set -euo pipefail

scripts=$(dirname "$0")
binutils=$("$scripts/conda-package.sh" binutils_impl_linux-64)
mold=$("$scripts/conda-package.sh" mold)
directory=${mold%/*/bin}/latest-linkers

mkdir -p "$directory"
ln -sf "$binutils/x86_64-conda-linux-gnu-ld.bfd" "$directory/ld.bfd"
ln -sf "$mold/mold" "$directory/ld.mold"
echo "$directory"
