# shellcheck shell=bash
# Sourced by the cases that link real programs. Their objects are kept between runs.

# open_program NAME CRATE: sets SOURCES to the crate's folder, and OBJECTS to that of the objects.
open_program() {
  SOURCES=$("$ROOT/scripts/crate-folder.sh" "$2")
  OBJECTS=$TARGET_DIR/stress/$1/${SOURCES##*/}
  mkdir -p "$OBJECTS"/{full,thin}
  # The case's variants share the objects.
  exec {lock}> "$OBJECTS/lock"
  flock "$lock"
}

# compile FLAG... -- SOURCE...: adds this mode's objects to the array `objects`.
# The front end runs once for both modes.
compile() {
  local flags=() source name
  while [[ $1 != -- ]]; do
    flags+=("$1")
    shift
  done
  for source in "${@:2}"; do
    name=$(basename "$(dirname "$source")")-${source##*/}.o
    if [[ ! $OBJECTS/thin/$name -nt $source ]]; then
      $CC -O2 -w -DNDEBUG "${flags[@]}" -c -emit-llvm -Xclang -disable-llvm-passes "$source" -o parsed.bc
      $CC -O2 -c -flto parsed.bc -o "$OBJECTS/full/$name"
      $CC -O2 -c -flto=thin parsed.bc -o "$OBJECTS/thin/$name"
    fi
    objects+=("$OBJECTS/$MODE/$name")
  done
}
