#!/bin/bash
# Times one client on our libLTO and on LLVM's, taking turns, and prints the median of each.
#
#   bench-liblto.sh PROGRAM ROUNDS     after `make bench` has compiled the corpus
set -euo pipefail

program=$1 rounds=$2
root=$(cd "$(dirname "$0")/.." && pwd)
target=${CARGO_TARGET_DIR:-$root/target}
llvm=$("${LLVM_CONFIG:-llvm-config-22}" --prefix)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

mkdir "$scratch"/{Ingot,LLVM}
ln -s "$(realpath "$target/release/libingot.so")" "$scratch/Ingot/libLTO.so.22.1"
ln -s "$llvm/lib/libLTO.so" "$scratch/LLVM/libLTO.so.22.1"
"$llvm/bin/clang" -O2 -I"$root/c-headers" "$root/tests/cases/liblto/client.c" "$llvm/lib/libLTO.so" \
  -o "$scratch/client"

for mode in full thin; do
  mapfile -t objects < <(grep '\.o$' "$target/corpus/$program/$mode-O2/link.rsp")
  steps=()
  if [[ $mode == full ]]; then
    for object in "${objects[@]}"; do steps+=(add "$object"); done
    steps+=(preserve main optimize generate "$scratch/out.o")
  else
    for object in "${objects[@]}"; do steps+=(thin-add "$object"); done
    # As a linker does, name each symbol that one module needs from another.
    while read -r name; do
      steps+=(thin-cross "$name")
    done < <("$llvm/bin/llvm-nm" -uj "${objects[@]}" | grep -v ':$' | sort -u | grep .)
    steps+=(thin-preserve main thin-pic 1 thin-process "$scratch/out")
  fi
  for ((round = 0; round < rounds; round++)); do
    for library in Ingot LLVM; do
      start=${EPOCHREALTIME//[.,]/}
      LD_LIBRARY_PATH=$scratch/$library "$scratch/client" "${steps[@]}"
      echo $((${EPOCHREALTIME//[.,]/} - start)) >> "$scratch/$library/$mode"
    done
  done
  for library in Ingot LLVM; do
    sort -n "$scratch/$library/$mode" | awk -v name="$program $mode $library" '
      { ms[NR] = $1 / 1000 }
      END { printf "%s: %.1f ms (%.1f to %.1f)\n", name, ms[int((NR + 1) / 2)], ms[1], ms[NR] }'
  done
done
