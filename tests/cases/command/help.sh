#!/bin/bash
# --version names the engines, and help, the manual page and completions cover the commands.
# engines: 22
source "$TESTS/prelude.sh"

holds "^ingot $VERSION \(LLVM 22(, 23)?\)$" ingot --version
ingot --help > help
grep -F -- -fuse-ld=ingot help
prints "$(cat help)" ingot help
prints "$(ingot setup --help)" ingot help setup
fails_with 'no help on .nonsense.' ingot help nonsense
fails_with "similar.*'doctor'" ingot docter

ingot help options > text
ingot help options --markdown > markdown
LC_ALL=C.UTF-8 MANWIDTH=120 man --warnings -M "$STAGE/share/man" ld.ingot > manual 2> warnings
prints '' cat warnings
for file in text markdown manual; do grep -F split-size $file; done
grep INGOT_OPTIONS manual

# shellcheck source=/dev/null
source "$STAGE/share/bash-completion/completions/ingot"
COMP_WORDS=(ingot doc) COMP_CWORD=1
_ingot ingot doc ingot
[[ ${COMPREPLY[*]} == doctor ]]
