#!/bin/bash
# `ingot run` writes the files that `llvm-lto2 run` does, and with exact-pipeline the same code.
# matrix: full thin
source "$TESTS/prelude.sh"

write_program
mkdir inputs
$CC -O2 -c $LTO main.c -o inputs/main.o
$CC -O2 -c $LTO answer.c -o inputs/answer.o
resolutions=('-r=main.o,main,plx' '-r=main.o,printf,' -r 'main.o,answer' '--r=answer.o,answer,pl')

# both FLAG...: runs each tool in a folder of its own.
both() {
  rm -rf theirs ours
  cp -r inputs theirs
  cp -r inputs ours
  (cd theirs && llvm-lto2 run main.o answer.o "${resolutions[@]}" -o out "$@")
  (cd ours && ingot run main.o answer.o "${resolutions[@]}" -o out "$@" --plugin-opt=exact-pipeline)
  diff <(ls theirs) <(ls ours)
}

for flags in -O2 '-O0 -cg-opt-level 0' '-O3 -mcpu=haswell -relocation-model=static -function-sections' \
  '-opt-pipeline=instcombine -aa-pipeline=basic-aa -lto-freestanding'; do
  read -ra words <<< "$flags"
  both "${words[@]}"
  diff <(cd theirs && objdump -dr out.*) <(cd ours && objdump -dr out.*)
done
both -save-temps
diff {theirs,ours}/out.resolution.txt
both -select-save-temps=preopt,combinedindex -filetype=asm
grep -h '^main:' ours/out.?
both -pass-remarks-output=remarks -time-trace -stats-file=stats
grep -h 'Pass: *inline' ours/remarks*
both -thinlto-distributed-indexes -thinlto-emit-imports
if [[ $MODE == thin ]]; then diff {theirs,ours}/main.o.imports; fi
both -thinlto-emit-indexes -thinlto-threads=1
