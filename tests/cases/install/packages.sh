#!/bin/bash
# The tarball and the .deb each hold a working installation.
# engines: 22
source "$TESTS/prelude.sh"

built_make package PACKAGE_DIR="$PWD/packages"

mkdir unpacked
tar -xzf packages/ingot-"$VERSION"-*.tar.gz -C unpacked --strip-components=1
check_installation "$PWD/unpacked"

deb=(packages/ingot_"$VERSION"_*.deb)
dpkg-deb --field "${deb[0]}" Depends | grep libllvm22
dpkg-deb --extract "${deb[0]}" root
check_installation "$PWD/root/usr"
[[ -s root/usr/share/doc/ingot/LICENSE-MIT ]]
