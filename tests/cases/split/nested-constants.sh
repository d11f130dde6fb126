#!/bin/bash
# A loop over a constant table of constant structs folds to direct calls in any partition.
# matrix: full
source "$TESTS/prelude.sh"

print_padding_functions padding > padding.h
cat > driver.h <<'EOC'
struct driver { int (*probe)(int); int flags; };
extern const struct driver *const drivers[];
extern const int driver_count;
int read_port(int);
void report_flags(void);
EOC
cat > drivers.c <<'EOC'
#include "driver.h"
static int probe_first(int value) { return read_port(value); }
static int probe_second(int value) { return read_port(value + 1); }
static const struct driver first = {probe_first}, second = {probe_second};
const struct driver *const drivers[] = {&first, &second, &first, &second};
const int driver_count = 4;
int probe_one(int index) { return drivers[index]->probe(index); }
EOC
echo '#include "padding.h"' > padding.c
cat > main.c <<'EOC'
#include "driver.h"
int main(int value, char **argv) {
  for (int index = 0; index < driver_count; index++) {
    if (drivers[index]->flags) report_flags();
    value = drivers[index]->probe(value);
  }
  return value;
}
EOC
echo 'int read_port(int value) { return 0; } void report_flags(void) {}' > native.c
$CC -O2 -c $LTO drivers.c padding.c main.c
$CC -O2 -c native.c
# In a whole module on LLVM 23, `drivers` becomes a relative table once `main` no longer reads it.
DIFFERENTIAL='' link_split $LINK drivers.o padding.o main.o native.o -Wl,-u,probe_one -o prog
llvm-objdump -d --disassemble-symbols=main prog > disassembly
lacks report_flags disassembly
