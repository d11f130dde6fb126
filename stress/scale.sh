#!/bin/bash
# Prints how the time and memory of a link grow with its input, and checks each program.
# Usage: scale.sh PLUGIN SPIRV_TOOLS_OBJECTS
set -euo pipefail
plugin=$(realpath "$1") corpus=$(realpath "$2")
expected=$(realpath "$(dirname "$0")/../benches/programs/spirv-tools.out")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

# measure LABEL ARGUMENT...: links `prog`.
measure() {
  local line
  # The linker's line for native objects, so that the driver's time stays out.
  mapfile -t line < <(clang++-22 -### -o prog -Xlinker INPUTS "${@:2}" 2>&1 | tail -n1 | xargs -n1 | tail -n+2)
  command time -f "$1: %U s user, %S s system, %M KiB" ld.gold -plugin "$plugin" "${line[@]/INPUTS/@inputs}"
}

# Each module has a constructor, a used static, names that all share, and a call into another module.
small_modules() {
  local count=$1 mode=$2 number module text
  module=$(clang-22 -O2 -S -emit-llvm -xc - -o - <<'EOF'
extern volatile int started;
int fPARENT(int);
__attribute__((used)) static const char name[] = "name";
__attribute__((constructor)) static void start(void) { started += fPARENT(1) > 0; }
int fSELF(int n) { return fPARENT(n) + name[0]; }
EOF
  )
  for ((number = 1; number <= count; number++)); do
    text=${module//PARENT/$((number / 2))}
    text=${text//SELF/$number}
    echo "${text/\"-\"/\"$number.c\"}" > $number.ll
  done
  # Only the compiler proper takes many files in one process.
  seq -f %.0f.ll "$count" | xargs -n 1000 clang-22 -cc1 -emit-llvm-bc -flto="$mode" -xir
  clang-22 -O2 -c -flto="$mode" -xc - -o 0.bc <<'EOF'
int printf(const char *, ...);
volatile int started;
int f0(int n) { return n; }
int main(void) { printf("%d\n", started); }
EOF
  seq -f %.0f.bc 0 "$count" > inputs
  measure "$count small modules, $mode"
  [[ $(./prog) == "$count" ]]
}

# Each copy gets other names of the same length, which bitcode keeps as plain text.
spirv_tools() {
  local copies=$1 mode=$2 copy calls=''
  for ((copy = 0; copy < copies; copy++)); do
    mkdir -p "$mode$copy"
    cp "$corpus/$mode-O2"/*.o "$mode$copy"
    LC_ALL=C sed -i "s/spv/sp$copy/g" "$mode$copy"/*.o
    LC_ALL=C sed -i "s/main/mai$copy/g" "$mode$copy"/*_main.o
    calls+="int mai$copy(void); mai$copy();"
    printf '%s\n' "$mode$copy"/*.o
  done > inputs
  clang-22 -c -xc - -o main.o <<< "int main(void) { $calls }"
  measure "$copies x SPIRV-Tools, $mode" main.o
  ./prog | diff - <(for ((copy = 0; copy < copies; copy++)); do cat "$expected"; done)
}

for mode in full thin; do
  for count in 2000 20000; do small_modules $count $mode; done
  for copies in 1 10; do spirv_tools $copies $mode; done
done
