#!/bin/bash
# Makes a tarball that works wherever it is unpacked, and a .deb that installs under /usr.
#
#   package.sh OUTPUT_DIR BUILD_DIR PLUGIN
set -euo pipefail
umask 022

output=$1 build_dir=$2 plugin=$3
root=$(dirname "$0")/..
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
prefix=$scratch/debian/ingot/usr

"$root/scripts/install.sh" "$prefix" "$build_dir" "$plugin" > /dev/null
read -r _ version _ < <("$prefix/bin/ingot" --version)
install -Dm 644 -t "$prefix/share/doc/ingot" "$root"/LICENSE-* "$root"/docs/*

name=ingot-$version-$(uname -m)-linux
tar -czf "$scratch/$name.tar.gz" --sort=name --owner=0 --group=0 \
  -C "$prefix/.." --transform "s|^usr|$name|S" usr

mv "$prefix"/share/zsh/{site-functions,vendor-completions}
touch "$scratch/debian/control"
mkdir "$prefix/../DEBIAN"
mapfile -t binaries < <(find "$prefix"/{bin,lib} -type f)
# An engine names no libLLVM, so the packages of those that the installation links to are added.
mapfile -t linked_libraries < <(find "$prefix/lib" -name libLLVM.so -type l -printf '%l\n')
llvm_packages=
for library in "${linked_libraries[@]}"; do llvm_packages+=", $(dpkg-query --search "$library" | cut -d: -f1)"; done
libraries=$(cd "$scratch" && dpkg-shlibdeps --warnings=0 -O "${binaries[@]}")
architecture=$(dpkg --print-architecture)
cat > "$prefix/../DEBIAN/control" << CONTROL
Package: ingot
Version: $version
Architecture: $architecture
Maintainer: ${DEB_MAINTAINER:-The Ingot project}
Section: devel
Priority: optional
Installed-Size: $(du -sk "$prefix" | cut -f1)
Depends: binutils, ${libraries#*=}$llvm_packages
Recommends: clang-22
Suggests: mold
Description: fast LLVM link-time optimisation for gold, GNU ld and mold
 Ingot is a linker plugin that stands in for LLVMgold.so.
 Link with "clang -flto -fuse-ld=ingot".
CONTROL
deb=ingot_${version}_$architecture.deb
dpkg-deb --root-owner-group -Zzstd --build "$prefix/.." "$scratch/$deb" > /dev/null

mkdir -p -- "$output"
mv -- "$scratch/$name.tar.gz" "$scratch/$deb" "$output"
printf 'Made %s\n' "$output/$name.tar.gz" "$output/$deb"
