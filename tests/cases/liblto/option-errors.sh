#!/bin/bash
# A bad option, or an option call out of turn, is reported at once and fails the link.
source "$TESTS/cases/liblto/client.bash"

compile_program -flto=thin
# refused PATTERN STEP...
refused() {
  ours "${@:2}" error | grep -E "$1"
  fails_with "$1" ours "${@:2}" add main.o compile out.o
  fails_with "$1" ours "${@:2}" thin-add main.o thin-process out
}
refused 'lto_set_debug_options was called twice' early -O1 early -O2
refused 'lto_codegen_debug_options was called after lto_set_debug_options' early -O1 store -O2
refused 'lto_codegen_debug_options was called after lto_set_debug_options' early -O1 store-array -O2
refused 'lto_set_debug_options was called after lto_codegen_debug_options' store -O1 early -O2
refused 'after a link' optimize dispose early -O2
refused "Unknown command line argument '-no-such-option'" early -no-such-option
refused "bad option '-O7'" thin-options -O7
refused "bad option '-lto-freestanding=maybe'" early -lto-freestanding=maybe
refused "bad option '-mcpu': it needs a value" early -mcpu
refused "bad option '--help'" early --help

# Stored options are parsed only when the generator runs.
prints '' ours store -no-such-option error
fails_with '^handler 0: .*no-such-option' ours handler store -no-such-option optimize
ours handler early -O1 store -O2 | grep '^handler 0: lto_codegen_debug_options was called after'
fails_with 'Unknown PIC model 9' ours pic 9
fails_with 'Unknown PIC model 9' ours thin-pic 9
[[ ! -e out.o && ! -e out0.o ]]
