#!/bin/bash
# A fatal error, a crash or Ctrl-C in a worker ends the link at once, and leaves no file and takes no token.
# matrix: full thin gold bfd mold
source "$TESTS/prelude.sh"

# A pass plugin that waits until WORKERS tasks are running, and then has the last one fail.
cat > fault.c <<'EOF'
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
void report_fatal_error(const char *, _Bool) __asm__("_ZN4llvm18report_fatal_errorEPKcb");
static int recurse(void) { return recurse() + 1; }
static void start_pipeline(void *builder) {
  static _Atomic int workers;
  if (++workers == atoi(getenv("WORKERS"))) {
    usleep(20000);
    switch (*getenv("FAULT")) {
    case 'f': report_fatal_error("out of luck", 1);
    case 's': *(volatile int *)0 = 0;
    case 'a': abort();
    case 'o': recurse();
    case 'i': kill(0, SIGINT);
    }
  }
  for (;;) pause();
}
struct Info { unsigned version; const char *name, *release; void (*on_builder)(void *), *on_codegen; };
struct Info llvmGetPassPluginInfo(void) { return (struct Info){2, "fault", "1", start_pipeline}; }
EOF
$CC -w -fPIC -shared fault.c -o fault.so
write_program
for name in a b c; do echo "__attribute__((used)) int $name(void) { return 1; }" > $name.c; done
$CC -O2 -c $LTO main.c answer.c a.c b.c c.c

export WORKERS=1 FAULT
module=ld-temp.o
if [[ $MODE == thin ]]; then WORKERS=2 module='(main|answer|a|b|c)\.o'; fi
mkfifo jobserver
exec {tokens}<> jobserver
export MAKEFLAGS="-j2 --jobserver-auth=$tokens,$tokens"
mkdir out
link=("$CC" "$LTO" "-fuse-ld=ingot-$LINKER" ./*.o -o out/prog '-Wl,-plugin-opt=jobs=4,-plugin-opt=load-pass-plugin=fault.so')

for FAULT in fatal segfault abort overflow interrupt; do
  echo -n + >&$tokens
  if [[ $FAULT == interrupt ]]; then
    # The pipe stays open until every process of the link has ended.
    status=0
    setsid --wait env --default-signal=INT "${link[@]}" 2>&1 | cat || status=$?
    ((status != 0))
  else
    fails_with "$module: LLVM (cannot go on: out of luck|crashed)" "${link[@]}"
  fi
  read -rn1 -t1 -u $tokens || fail "$FAULT lost the token"
  if read -rt0 -u $tokens; then fail "$FAULT made a token"; fi
  prints '' ls -A out
done
