#!/bin/bash
# A distributor that serves lld serves Ingot, and clang is given the link's settings or none at all.
# matrix: thin gold bfd
source "$TESTS/prelude.sh"

write_program
$CC -O2 -g -c $LTO main.c answer.c
$AR rc lib.a answer.o
driver=("$CC" -O2 "$LTO" main.o lib.a -fthinlto-distributor=local-distributor -Xthinlto-distributor=sent -o prog)

"${driver[@]}" -fuse-ld=lld "-fthinlto-distributor=$TESTS/bin/local-distributor"
prints 42 ./prog
rm prog sent

driver+=("-fuse-ld=ingot-$LINKER")
# Nothing says which build of clang the workers have, so its objects are cached only under a declared ID.
for id_and_job_count in :2 :4 first:6 first:6 second:8; do
  "${driver[@]}" $(opt cache-dir=cache thinlto-remote-compiler-id=${id_and_job_count%:*})
  prints 42 ./prog
  prints ${id_and_job_count#*:} grep -c . sent
done
if is_linked_by_ingot prog; then fail 'clang did not compile it'; fi
$LINK main.o lib.a -o prog -Wl,-plugin-opt=cache-dir=cache

printf 'main:10:1\n 1: 10\n' > samples
"${driver[@]}" -Wl,-plugin-opt=save-temps,-plugin-opt=-inline-threshold=7,-plugin-opt=-addrsig \
  -fprofile-sample-use=samples -gsplit-dwarf -ffunction-sections -fdata-sections -no-pie -O3 \
  -Wl,--thinlto-remote-compiler-arg=-Werror
prints 42 ./prog
jq -r '.common | .args + ["inputs"] + .inputs | join(" ")' prog.ingot-jobs/jobs.json > common
grep -E -- '-O3 .*-fno-pic .*-fprofile-sample-use=samples .*-mllvm -inline-threshold=7.* -Werror inputs samples$' common
readelf -SW prog.lto.o1 > sections
grep -F .text.main sections
grep -F .llvm_addrsig sections
grep -qaF prog-dwo/1.dwo prog
readelf -SW prog-dwo/1.dwo | grep -F .debug_info.dwo

"${driver[@]}" -r -nostdlib -o both.o
$CC both.o -o prog
prints 42 ./prog

for option in merge-functions lto-CGO1 lto-newpm-passes=dce split-size=9; do
  fails_with "${option%%[=1]*}.*cannot be passed on to clang" "${driver[@]}" -Wl,-plugin-opt=$option
done
fails_with 'Unknown command line argument .-float-abi' "${driver[@]}" -Wl,-plugin-opt=-float-abi=hard

$CC -O2 -c -flto main.c answer.c
$AR rc lib.a answer.o
"${driver[@]}" &> warnings
grep -F 'nothing is distributed' warnings
check_program prog
