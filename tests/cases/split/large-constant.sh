#!/bin/bash
# A variable that is too large to copy into partitions keeps its contents, and loads from it still fold.
# matrix: full
source "$TESTS/prelude.sh"

cat > table.c <<'SOURCE'
const int table[20000] = {[4] = 1, [19999] = 2};
struct { const int *pointer; short values[40000]; } record = {table, {[0 ... 39998] = 3, 4}};
__attribute__((noinline)) int get_entry(int index) { return table[index] + record.values[index * 2 + 1]++ + *record.pointer; }
SOURCE
cat > main.c <<'SOURCE'
extern const int table[];
int get_entry(int);
void report_entry(void);
static void ignore(void) {}
void (*volatile callback)(void) = ignore;
extern const int entry_count;
int main(int count, char **arguments) {
  callback();
  for (int index = 0; index < entry_count; index++) if (table[index]) report_entry();
  return get_entry(count + 3) != 4 || get_entry(count + 19998) != 6;
}
SOURCE
echo 'const int entry_count = 4;' > count.c
$CC -O2 -c $LTO table.c main.c count.c
echo 'void report_entry(void) {}' | $CC -c -xc - -o native.o
link_split $LINK table.o main.o count.o native.o $(opt split-size=1) -o prog
./prog
omits report_entry code_of main prog
