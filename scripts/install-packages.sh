#!/bin/bash
# Installs the Debian packages that are missing for the named groups: build, tuned, test, bench, stress.
set -euo pipefail

declare -A groups=(
  [build]='binutils clang-22 dpkg-dev g++ libclang1-22 llvm-22-dev llvm-22-tools'
  [bench]='gdb libclang-rt-22-dev libomp-22-dev patchelf valgrind'
  [stress]='clang-14 clang-15 clang-16 clang-19 time'
  [tuned]='bolt-22 jq libbolt-22-dev libpolly-22-dev libzstd-dev lld-22 zlib1g-dev'
  [test]='autoconf automake binutils-arm-none-eabi bubblewrap clang-format-22 cmake gdb git jq
    g++-aarch64-linux-gnu libclang-rt-22-dev libtool lld-22 man-db meson mold ninja-build
    csmith libcsmith-dev libomp-22-dev patchelf python3-pip qemu-user shellcheck unzip'
)

if ! command -v cargo > /dev/null; then
  echo 'cargo is not on PATH; install Rust from https://rustup.rs' >&2
  exit 1
fi

wanted=()
for group; do
  read -rd '' -a packages <<< "${groups[$group]}" || true
  wanted+=("${packages[@]}")
done

if ! command -v dpkg-query > /dev/null; then
  echo "This is not Debian or Ubuntu. Install your system's equivalents of: ${wanted[*]}" >&2
  exit 0
fi

missing=()
for package in "${wanted[@]}"; do
  status=$(dpkg-query --show --showformat '${db:Status-Status} ' "$package" 2> /dev/null) || true
  [[ " $status" == *' installed '* ]] || missing+=("$package")
done
((${#missing[@]})) || exit 0

echo "Installing missing packages: ${missing[*]}"
as_root=(env DEBIAN_FRONTEND=noninteractive)
((EUID == 0)) || as_root=(sudo "${as_root[@]}")
# One unreachable source fails the update, though the others may have all that is needed.
"${as_root[@]}" apt-get update -qq || true
if ! "${as_root[@]}" apt-get install -qq --no-install-recommends "${missing[@]}"; then
  echo "Could not install the packages. As root, run: apt-get install ${missing[*]}" >&2
  echo 'If your release has no LLVM 22, add the repository at https://apt.llvm.org first.' >&2
  exit 1
fi
