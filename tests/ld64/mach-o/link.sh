#!/bin/bash
# Apple's linker makes the same Mach-O files through our library as through LLVM's.
source "$TESTS/prelude.sh"

ld64() { "$LD64" -arch x86_64 -platform_version macos 11.0 11.0 -static -e _start "$@"; }
theirs() { ld64 -lto_library "$LLVM_DIR/lib/libLTO.so" "$@"; }
# Mach-O has no .comment, and ld64 falls back on its own library, so ours must name itself.
ours() {
  ld64 -lto_library "$STAGE/lib/ingot/libLTO.so" -v "$@" 2>&1 | tee log &&
    grep -qF "(Ingot $VERSION)" log
}
compile() { $CC -target x86_64-apple-macos11 -O2 -c "$@"; }
# The result cannot run here, so its symbols and instructions stand for it.
describe() { llvm-nm -m "$1" && llvm-objdump -d --no-show-raw-insn "$1" | tail -n +3; }

cat > a.cpp <<'SOURCE'
__attribute__((noinline)) inline int shared(int n) { return n * 7; }
extern "C" int scale(int), native(int);
extern "C" int start(int n) { return scale(n) + native(n) + shared(n); }
SOURCE
cat > b.cpp <<'SOURCE'
__attribute__((noinline)) inline int shared(int n) { return n * 7; }
extern "C" int scale(int n) { return shared(n + 1) * 1234; }
extern "C" int back(int n) { return n - 1; }
SOURCE
echo 'int back(int); int native(int n) { return back(n); }' > native.c
compile native.c

for modes in 'full full' 'thin thin' 'full thin' 'thin full'; do
  read -r first second <<< "$modes"
  compile -flto=$first a.cpp
  compile -flto=$second b.cpp
  theirs a.o b.o native.o -o theirs
  ours a.o b.o native.o -o ours
  describe ours > ours.txt
  describe theirs | diff - ours.txt
  grep -F 0x4d2 ours.txt
  if [[ $first == "$second" ]]; then lacks '(call|jmp).*<_scale>' ours.txt; fi

  ours a.o b.o native.o -o ours -object_path_lto "objects-$first-$second" -cache_path_lto cache
  describe ours | diff - ours.txt
  ours a.o b.o native.o -o ours -save-temps -mllvm -O0
  describe ours | grep -E '(call|jmp).*<_scale>'

  fails_with 'LLVM refuses.*no-such-option' ours a.o b.o native.o -mllvm -no-such-option
done

echo 'int start(void) { __asm__("no_such_instruction"); return 0; }' > asm.c
for mode in full thin; do
  compile -flto=$mode asm.c
  fails_with 'while compiling.*no_such_instruction' ours asm.o
done
