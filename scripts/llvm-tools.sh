#!/bin/bash
# Prints the prefix of LLVM's own tools of one version, which the tests compile with and compare against.
# If the system has none, they come from Debian unstable, and are made to run in the build directory.
#
#   llvm-tools.sh MAJOR
set -euo pipefail

major=$1
if command -v "clang-$major" > /dev/null; then
  exec "llvm-config-$major" --prefix
fi

checkout=$(realpath "$(dirname "$0")/..")
root=${INGOT_DOWNLOADS:-$checkout/target/downloads}/llvm-$major-tools
prefix=$root/usr/lib/llvm-$major
libraries=$root/usr/lib/$(dpkg-architecture --query DEB_HOST_MULTIARCH)

# The programs need the newer C library that comes with them.
patch_programs() {
  local program
  # A search path of their own would hide that of the program.
  patchelf --remove-rpath "$libraries"/lib{LLVM,clang-cpp}.so."$major".1
  for program in "$prefix"/bin/*; do
    if [[ ! -L $program && $(head -c4 "$program") == $'\x7fELF' ]]; then
      patchelf --set-interpreter "$(echo "$libraries"/ld-linux*)" --force-rpath --set-rpath "$libraries" "$program"
    fi
  done
}

# These are loaded by programs of this system, so they get conda-forge's libLLVM, which runs anywhere.
# That lacks some experimental targets, so empty functions stand in for their initialisers.
patch_plugins() {
  local library conda_bin plugins=("$prefix"/lib/{LLVMgold.so,"libLTO.so.$major.1"})
  conda_bin=$("$checkout/scripts/conda-package.sh" "libllvm$major")
  mkdir -p "$prefix/host"
  ln -sf "$conda_bin/../lib/libLLVM.so.$major.1" "$prefix/host"
  patchelf --force-rpath --set-rpath "$conda_bin/../lib:$prefix/host" "${plugins[@]}"
  echo "LLVM_$major.1 { *; };" > "$prefix/host/versions"
  ldd -r "${plugins[@]}" 2>&1 | sed -nE 's/^undefined symbol: (\w+).*/void \1(void) {}/p' | sort -u |
    cc -shared -fPIC -xc - -Wl,--version-script="$prefix/host/versions" -o "$prefix/host/libabsent.so"
  for library in "${plugins[@]}"; do patchelf --add-needed libabsent.so "$library"; done
}

if [[ ! -e $prefix/ready ]]; then
  "$checkout/builder/download-packages.sh" "$root" {clang,lld,llvm}-"$major" libllvm"$major" libclang-cpp"$major" \
    libclang-{common,rt}-"$major"-dev libomp-"$major"-dev llvm-"$major"-{dev,linker-tools,tools} \
    libbsd0 libc6 libedit2 libffi8 libgcc-s1 libmd0 libstdc++6 libtinfo6 libxml2-16 libz3-4 libzstd1 zlib1g >&2
  rm -f "$prefix"/lib/*.a
  patch_programs
  patch_plugins
  # The system's OpenMP runtime has the same ABI, and runs on its C library.
  cp --remove-destination "$(cc -print-file-name=libomp.so.5)" "$libraries/libomp.so.5"
  touch "$prefix/ready"
fi
echo "$prefix"
