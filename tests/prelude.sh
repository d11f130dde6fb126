# shellcheck shell=bash
# Sourced by every case. README.md lists the variables that the harness sets.
set -Eeuo pipefail
trap 'echo "failed at ${BASH_SOURCE[0]##*/}:$LINENO: $BASH_COMMAND" >&2' ERR

# fail MESSAGE
fail() {
  echo "$*" >&2
  exit 1
}

# skip REASON
skip() {
  echo "$*" > "$SKIP_REASON_FILE"
  exit 77
}

# prints TEXT COMMAND...: the command succeeds and prints exactly TEXT.
prints() {
  local got
  got=$("${@:2}")
  [[ $got == "$1" ]] || fail "${*:2}: expected '$1', got '$got'"
}

# fails_with PATTERN COMMAND...: the command exits with an ordinary error that matches the
# extended regular expression. Its output is left in the file `errors`.
fails_with() {
  local status=0
  "${@:2}" > errors 2>&1 || status=$?
  cat errors
  ((status > 0 && status < 126)) || fail "${*:2}: expected an error, got status $status"
  lacks 'due to signal|unable to execute|Stack dump|panicked' errors
  grep -aqE -- "$1" errors || fail "${*:2}: the error does not match '$1'"
}

# lacks PATTERN FILE: `! grep` would not stop a script under `set -e`.
lacks() {
  [[ -f $2 ]] || fail "$2 does not exist"
  if grep -aE -- "$1" "$2"; then fail "$2 matches '$1'"; fi
}

# is_linked_by_ingot FILE: for conditions. The engine must be the one for LLVM $LLVM_MAJOR.
is_linked_by_ingot() {
  [[ $(readelf -p .comment -- "$1" 2>&1) == *"Ingot $VERSION (LLVM $LLVM_MAJOR."* ]]
}

# linked_by_ingot FILE...
linked_by_ingot() {
  local file
  for file; do is_linked_by_ingot "$file" || fail "$file was not linked by Ingot"; done
}

# write_division_program: writes main.c, which prints 42, or 77 if it links the __divti3 of divide.c.
write_division_program() {
  echo '__int128 __divti3(__int128 dividend, __int128 divisor) { return 77; }' > divide.c
  cat > main.c <<'EOF'
int printf(const char *, ...);
volatile __int128 dividend = 84, divisor = 2;
int main(void) { printf("%d\n", (int)(dividend / divisor)); }
EOF
}

# write_program: writes main.c and answer.c, a program that prints 42.
write_program() {
  echo 'int answer(int n) { return n + 41; }' > answer.c
  cat > main.c <<'SOURCE'
#include <stdio.h>
int answer(int);
int main(int argc, char **argv) { printf("%d\n", answer(argc)); }
SOURCE
}

# check_program FILE: that program works, and Ingot linked it and inlined across its files.
check_program() {
  linked_by_ingot "$1"
  prints 42 "$(realpath -- "$1")"
  objdump -d -- "$1" > disassembly
  grep -q '<main>:' disassembly
  lacks '(call|jmp|bl|b)\s.*<answer[.@>]' disassembly
}

# use_installation PREFIX: puts another installation on PATH in place of the staged one.
use_installation() {
  PATH=$1/bin:${PATH#"$STAGE/bin:"}
}

# check_installation PREFIX: it has every name, and links a program in both modes.
check_installation() {
  local name lto
  for name in bin/{ingot,ld.ingot{,-gold,-bfd,-mold}} share/man/man1/{ingot,ld.ingot}.1 \
    lib/ingot/{libingot.so,LLVMgold.so,libLTO.so,libLTO.so.{22,23}.1} \
    include/ingot-lto.h share/bash-completion/completions/ingot; do
    [[ -s $1/$name ]] || fail "$1/$name is missing"
  done
  (
    use_installation "$1"
    write_program
    for lto in -flto -flto=thin; do
      $CC -O2 $lto -fuse-ld=ingot main.c answer.c -o prog
      check_program prog
    done
    ingot doctor > report
    grep -F "plugin: $1/lib/ingot/libingot.so" report
  )
}

# built_make ARGUMENT...: runs the project's Makefile on what is already built.
built_make() {
  make -C "$ROOT" --old-file=build --old-file=build-all CARGO_TARGET_DIR="$TARGET_DIR" "$@"
}

# distribute COMMAND...: runs a link through bin/local-distributor, which lists its jobs in `sent`.
distribute() {
  : > sent
  "$@" -Wl,--thinlto-distributor=local-distributor,--thinlto-distributor-arg=sent
}

# build_by_recipe PROGRAM: builds the *.c here with the Makefile in the manual, and checks that it
# prints what that program of the benchmark should.
build_by_recipe() {
  awk '/^```/ { inside = 0 } inside; /^```make/ { inside = 1 }' "$ROOT/docs/distributed.md" > Makefile
  cp "$ROOT/benches/programs/"{"$1_main.c",checksum.h} .
  make -j2 LDLIBS=-lm
  linked_by_ingot app ./*.native.o
  ./app | diff - "$ROOT/benches/programs/$1.out"
}

# opt OPTION...: the driver's flags for plugin options, to use unquoted.
opt() {
  printf -- '-Wl,-plugin-opt=%s ' "$@"
}

# holds PATTERN COMMAND...: the command succeeds, and its output matches. It is left in `output`.
holds() {
  "${@:2}" > output 2>&1 || fail "${*:2}: $(cat output)"
  grep -aqE -- "$1" output || fail "${*:2}: no '$1' in: $(head -c 2000 output)"
}

# omits PATTERN COMMAND...: the command succeeds, and its output does not match.
omits() {
  "${@:2}" > output 2>&1 || fail "${*:2}: $(cat output)"
  lacks "$1" output
}

# assemble IR OBJECT: turns textual IR into bitcode for $MODE.
assemble() {
  "$LLVM_DIR/bin/opt" --module-summary="$([[ $MODE == thin ]] && echo 1 || echo 0)" "$1" -o "$2"
}

# code_of FUNCTION FILE: its disassembly.
code_of() {
  llvm-objdump --no-show-raw-insn --disassemble-symbols="$1" "$2" | grep -A9999 "<$1>:"
}

# build_probe: sets PROBE to the pass plugin made from probe.cpp. Cases share one build.
build_probe() {
  PROBE=$STAGE/probe-$LLVM_MAJOR.so
  (
    flock 9
    [[ -f $PROBE ]] ||
      $CXX -shared -fPIC -fno-rtti -Wall -Werror -isystem "$LLVM_DIR/include" "$TESTS/probe.cpp" -o "$PROBE"
  ) 9> "$PROBE.lock"
}

# write_parts: writes main.c and part1.c to part6.c, a program of functions that stay apart. It prints 21.
write_parts() {
  local n
  for n in {1..6}; do
    echo "__attribute__((noinline)) int part$n(volatile int n) { return n + $n; }" > part$n.c
  done
  echo "int printf(const char *, ...)$(printf ', part%d(int)' {1..6});
int main(void) { printf(\"%d\\n\", 0$(printf ' + part%d(0)' {1..6})); }" > main.c
}

# link_split COMMAND...: runs a link, and fails unless it split a module. Its output is left in `summary`.
link_split() {
  "$@" -Wl,-plugin-opt=summary > summary 2>&1 || fail "$*: $(cat summary)"
  grep -qE '^Split: [1-9][0-9]* modules' summary || fail "$*: no module was split"
}

# print_padding_functions PREFIX: prints C functions of 19,000 instructions in all, so that a module
# with them is split by default. A table in a named section keeps them alive and in their position.
print_padding_functions() {
  local index body entries=
  echo "static volatile int $1_sum;"
  for index in {1..100}; do
    printf -v body "$1_sum += $index; %.0s" {1..64}
    echo "void $1_add_$index(void) { $body}"
    entries+="$1_add_$index, "
  done
  echo "__attribute__((section(\"padding_functions\"))) void (*$1_table[])(void) = {$entries};"
}

# get_gdb_values PROGRAM COMMAND...: prints on one line the values that gdb's `print` commands give.
get_gdb_values() {
  printf '%s\0' "${@:2}" | sed -z 's/^/-ex=/' | xargs -0 gdb -nx -batch "$1" > gdb.log 2>&1 || cat gdb.log >&2
  sed -n 's/^\$[0-9]* = //p' gdb.log | paste -sd' '
}

# most_at_once TRACE...: the most tasks that ran at one time in these time traces.
# Clocks differ a little between traces, so each task is trimmed by two milliseconds.
most_at_once() {
  jq -s '[.[] | .beginningOfTime as $start | .traceEvents[] | select(.name == "Task")
      | [$start + .ts + 2000, 1], [$start + .ts + .dur - 2000, -1]]
    | sort | [foreach .[] as [$time, $step] (0; . + $step)] | max' "$@"
}
