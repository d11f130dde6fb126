#!/bin/bash
# A link with a pass plugin is cached and distributed only if it declares the plugin's input files.
# matrix: thin
source "$TESTS/prelude.sh"

build_probe
write_program
$CC -O2 -c $LTO main.c answer.c
cp "$PROBE" probe.so
link() { $LINK main.o answer.o -o prog $(opt load-pass-plugin=./probe.so cache-dir=cache summary) "$@"; }

holds 'Cache: not in use' link
fails_with 'add pass-plugin-input=FILE' distribute link
fails_with 'open file absent' link $(opt pass-plugin-input=absent)
for contents in old new; do
  echo $contents > rules
  holds '0/2 modules' link $(opt pass-plugin-input=rules)
  holds '2/2 modules' link $(opt pass-plugin-input=rules)
done
distribute link $(opt pass-plugin-input=rules save-temps)
prints './probe.so rules' jq -r '.common.inputs | join(" ")' prog.ingot-jobs/jobs.json
check_program prog
