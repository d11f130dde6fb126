# shellcheck shell=bash
# Sourced by the cases that link damaged bitcode.

# damage_every STEP FLAG...: cuts a file short, and flips a bit in it, at every STEPth byte. Each
# link ends with an ordinary status, in bounded time and memory. A failed one names the file and leaves
# no output. The flags are for the compiler.
damage_every() {
  write_program
  $CC -O2 "${@:2}" -fPIC -c "$LTO" main.c answer.c
  local at byte
  LIBC=$($CC -print-file-name=libc.so.6)
  cp answer.o damaged.o
  link_damaged 'no damage'
  linked_by_ingot out
  for ((at = 0; at < $(wc -c < answer.o); at += $1)); do
    head -c $at answer.o > damaged.o
    if link_damaged "cut at $at"; then fail "a cut at $at linked"; fi

    cp answer.o damaged.o
    byte=$(od -An -tu1 -j$at -N1 answer.o)
    printf '%b' "\\$(printf %o $((byte ^ 1 << at % 8)))" | dd of=damaged.o bs=1 seek=$at conv=notrunc status=none
    # Bitcode has no checksum, so this may well be another valid program.
    link_damaged "flip at $at" || true
  done
}

# link_damaged DESCRIPTION: returns the link's status, after checking how it ended.
link_damaged() {
  local status=0
  rm -f out
  prlimit --data=$((4 << 30)) --cpu=10 "ld.ingot-$LINKER" -shared -z defs main.o damaged.o "$LIBC" -o out \
    &> errors || status=$?
  ((status > 0)) || return 0
  ((status == 1)) || fail "$1: status $status: $(< errors)"
  [[ ! -e out ]] || fail "$1 left an output"
  # An empty file is a linker script. A valid module with another symbol or CPU name fails like one
  # that was compiled so.
  if [[ -s damaged.o ]] && ! grep -aq damaged.o errors; then
    lacks 'LLVM crashed' errors
    "$LLVM_DIR/bin/opt" -disable-output damaged.o || fail "$1: the error names no file: $(< errors)"
  fi
  return 1
}
