#!/bin/bash
# The Rust crate regex-syntax passes its own unit tests.
# matrix: full thin
# timeout: 1800
# engines: 23
source "$TESTS/prelude.sh"
source "$ROOT/stress/real.sh"

open_program regex-syntax regex-syntax
if [[ ! -e $OBJECTS/libraries ]]; then
  flags=()
  for feature in std unicode unicode-{age,bool,case,gencat,perl,script,segment}; do
    flags+=("--cfg=feature=\"$feature\"")
  done
  # In place of a linker, this records what rustc would link.
  printf '#!/bin/sh\nprintf "%%s\\n" "$@" > arguments\n' > record
  chmod +x record
  rustc --test --edition=2021 --cap-lints=allow "${flags[@]}" -Copt-level=2 -Clinker-plugin-lto \
    -Clinker=./record -Csave-temps "$SOURCES/src/lib.rs" -o unit
  while read -r object; do
    cp "$object" "$OBJECTS/thin/"
    # Without its summary, a module goes through regular LTO.
    "$LLVM_DIR/bin/opt" "$object" -o "$OBJECTS/full/${object##*/}"
  done < <(grep '\.rcgu\.o$' arguments)
  grep '\.rlib$' arguments > "$OBJECTS/libraries"
fi

mapfile -t libraries < "$OBJECTS/libraries"
$LINK "$OBJECTS/$MODE"/*.o "${libraries[@]}" -lm -Wl,--gc-sections -o unit
./unit > report
grep -E '^test result: ok\. [1-9][0-9]+ passed; 0 failed' report
