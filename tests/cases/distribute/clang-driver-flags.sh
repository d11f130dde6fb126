#!/bin/bash
# The code generation flags that clang's driver passes to a link take effect in jobs that run clang.
# matrix: thin
source "$TESTS/prelude.sh"

cat > library.c <<'SOURCE'
extern __thread int counter;
double sin(double);
void report(int);
int count(void) { return ++counter; }
void sines(double *restrict values) { for (int i = 0; i < 64; i++) values[i] = sin(values[i]); }
SOURCE
cat > main.c <<'SOURCE'
#include <stdio.h>
int main(int argc, char **argv) {
  for (volatile int i = 0; i < 1000; i++)
    if (argc > 5) printf("%s %d\n", argv[i], i), puts(argv[1]), fflush(stdout);
}
SOURCE
# link_remotely ARGUMENT...: keeps the one job's object in job.o.
link_remotely() {
  rm -rf out.ingot-jobs
  $CC -O2 $LTO -fuse-ld=ingot-bfd -fthinlto-distributor=local-distributor -Xthinlto-distributor=sent \
    $(opt save-temps) "$@" -o out
  cp out.ingot-jobs/*.native.o job.o
}
# describe_job: its sections, symbols and relocations.
describe_job() { llvm-readelf -SsrW job.o; }

$CC -O2 -g -fPIC -fno-math-errno -c $LTO library.c
link_remotely -shared library.o
omits 'TLSDESC|_ZGV|JustMyCode|llvm.callgraph' describe_job
link_remotely -shared library.o -mtls-dialect=gnu2 -fveclib=libmvec -fjmc -fexperimental-call-graph-section
for expected in TLSDESC _ZGVbN2v_sin JustMyCode llvm.callgraph; do holds $expected describe_job; done

$CC -O2 -fprofile-generate=first main.c -o training
./training
llvm-profdata merge first -o first.profdata
$CC -O2 -c $LTO -fprofile-use=first.profdata main.c
link_remotely main.o -fprofile-use=first.profdata -fsplit-machine-functions -fpartition-static-data-sections
holds main.cold describe_job

$CC -O2 -c $LTO -fprofile-use=first.profdata -fcs-profile-generate=second main.c
link_remotely main.o -fcs-profile-generate=second
./out
llvm-profdata merge first.profdata second -o both.profdata
holds 'main:' llvm-profdata show --showcs --all-functions both.profdata
$CC -O2 -c $LTO -fprofile-use=both.profdata main.c
link_remotely main.o -fprofile-use=both.profdata
prints both.profdata jq -r '.common.inputs[]' out.ingot-jobs/jobs.json
./out
