#!/bin/bash
# A context-sensitive profile is written and then used, and so is a sample profile.
# matrix: full thin split
source "$TESTS/prelude.sh"

cat > main.c <<'EOF'
int step(int);
int main(int argc, char **argv) {
  int sum = 0;
  for (int i = 0; i < 100000; i++) sum += step(i);
  return sum == 1;
}
EOF
cat > step.c <<'EOF'
volatile int sink;
__attribute__((noinline)) int rare(int n) { return sink = n; }
__attribute__((noinline)) int step(int n) {
  return n < sink ? rare(n) : n & 1;
}
EOF
$LINK -fprofile-generate main.c step.c -o prog
LLVM_PROFILE_FILE=first.profraw ./prog
llvm-profdata merge first.profraw -o first.profdata
$CC -O2 -c $LTO -fprofile-use=first.profdata -fcs-profile-generate=context main.c step.c
$LINK -fprofile-use=first.profdata -fcs-profile-generate=context main.o step.o -o prog
./prog
llvm-profdata merge first.profdata context/*.profraw -o both.profdata
holds 'Maximum function count: 100000' llvm-profdata show --showcs both.profdata

$CC -O2 -c $LTO -fprofile-use=both.profdata main.c step.c
optimised() { rm -f ./*.opt.bc; $LINK main.o step.o $(opt save-temps=opt) "$@" -o prog && ./prog && for file in ./*.opt.bc; do llvm-dis "$file" -o -; done; }
omits CSInstrProf optimised
holds CSInstrProf optimised -fprofile-use=both.profdata

printf 'other:1:1\n 1: 1\n' > unrelated
$CC -O2 -c $LTO -gline-tables-only -fprofile-sample-use=unrelated main.c step.c
printf 'step:900000:54321\n 1: 54321\n' > samples
omits 'entry_count", i64 54322' optimised
holds 'entry_count", i64 54322' optimised -fprofile-sample-use=samples
