#!/bin/bash
# A distributor or job that fails, or does less than it says, fails the link and leaves nothing.
# matrix: thin gold bfd mold
source "$TESTS/prelude.sh"

write_program
echo '__attribute__((used)) void bad(void) { __asm__("no_such_instruction"); }' > bad.c
echo '__attribute__((used)) void odd(void) { __asm__(".warning \"look here\""); }' > odd.c
$CC -O2 -c $LTO ./*.c
$CC -c -x c /dev/null -o hollow.o
cat > copier <<'SCRIPT'
#!/bin/sh
for output in $(jq -r '.jobs[].outputs[0]' "$2"); do cp "$1" "$output"; done
SCRIPT
chmod +x copier
touch errors sent
before=$(ls)
args=(main.o answer.o -o prog)

fails_with 'run the distributor ./absent' $LINK "${args[@]}" -Wl,--thinlto-distributor=./absent
fails_with 'the distributor false failed' $LINK "${args[@]}" -Wl,--thinlto-distributor=false
fails_with 'main.o: .* is missing' $LINK "${args[@]}" -Wl,--thinlto-distributor=true
for compiler in ingot clang; do
  for file in /dev/null hollow.o; do
    fails_with 'main.o: .* is empty or damaged' $LINK "${args[@]}" \
      -Wl,--thinlto-distributor=./copier,--thinlto-distributor-arg=$file,--thinlto-remote-compiler=$compiler
  done
done
fails_with "invalid instruction mnemonic 'no_such_instruction'" distribute $LINK "${args[@]}" bad.o
fails_with 'opt-remarks-filename= does not work with' distribute $LINK "${args[@]}" -fsave-optimization-record
rm -f prog
prints "$before" ls

distribute $LINK "${args[@]}" odd.o &> warnings
prints 1 grep -c 'warning: .*look here' warnings
$LINK "${args[@]}" -Wl,--thinlto-distributor-arg=alone &> warnings
grep -F 'no effect without thinlto-distributor=' warnings
