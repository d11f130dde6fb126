#!/bin/bash
# On each target, a split link has the line rows, address ranges and variable locations of an unsplit link.
source "$TESTS/prelude.sh"

cat > helpers.h <<'EOF'
struct node { struct node *next; long weight; unsigned char flags; };
void consume(long);
static inline long sum_weights(struct node *node) {
  long sum = 0;
  for (; node; node = node->next) {
    long weight = node->weight + node->flags;
    consume(weight);
    sum += weight;
  }
  return sum;
}
EOF
for name in first second; do
  cat > $name.c <<EOF
#include "helpers.h"
static struct node ${name}_nodes[4];
static __thread int ${name}_depth;
__attribute__((noinline)) static long ${name}_scale(short factor) {
  long widened = factor;
  unsigned char narrowed = factor;
  consume(${name}_depth++);
  return factor * sum_weights(${name}_nodes);
}
long ${name}_total(struct node *node, int count) {
  ${name}_nodes[count].next = node;
  return sum_weights(node) + ${name}_scale(count);
}
long ${name}_twice(short factor) { return ${name}_scale(factor) + ${name}_scale(factor + 1); }
EOF
done
echo 'void consume(long value) {} void *__aeabi_read_tp(void) { return 0; } void __aeabi_unwind_cpp_pr0(void) {}' > native.c

# describe_code PROGRAM: what does not depend on the order of DIEs, in a canonical order.
describe_code() {
  llvm-dwarfdump --debug-info "$1" | sed -E 's/^ *//; s/\(0x[0-9a-f]+ ->/(/g; s/DW_OP_convert \(0x[0-9a-f]+\)/DW_OP_convert/g; s/\)+$//' |
    awk -v ignored="$ignored_tags" '/DW_TAG/ { is_ignored = $0 ~ ignored } !is_ignored && /^\[0x|^DW_AT_(low_pc|high_pc|call_return_pc)/' | sort
  llvm-objdump -d --section=.text "$1" | sed -nE 's/^ *([0-9a-f]+):.*/0x\1/p' | llvm-symbolizer --obj="$1" --print-address --functions=short
  llvm-nm "$1" | awk '/_nodes$/ { print "DATA 0x" $1 }' | llvm-symbolizer --obj="$1"
}

# check_target TRIPLE FLAGS...
check_target() {
  local driver=(--target="$1" -fPIC "${@:2}")
  # On these, a call into another partition goes through an alias, for which LLVM emits no call site.
  ignored_tags=compile_unit
  if [[ $1 == thumb* || $1 == powerpc* ]]; then ignored_tags+='|call_site'; fi
  echo "checking: $*"
  $CC "${driver[@]}" -O2 -c $LTO first.c second.c
  $CC "${driver[@]}" -O2 -g0 -c native.c
  local resolutions
  mapfile -t resolutions < <(llvm-nm --print-file-name --extern-only first.o second.o |
    awk '{ sub(/:.*/, "", $1); print "-r=" $1 "," $NF "," ($(NF - 1) == "U" ? "x" : "plx") }')
  local compile=("$INGOT" run first.o second.o "${resolutions[@]}" -O2 -relocation-model=pic -{function,data}-sections)
  holds '^Split: 1 modules' "${compile[@]}" --plugin-opt={split-size=1,summary} -o split
  "${compile[@]}" --plugin-opt=no-split -o whole
  for name in split whole; do
    ld.lld -shared --section-start={.text=0x100000,.bss=0x200000} $name.0 native.o -o $name.so
  done
  llvm-dwarfdump --verify --quiet split.so
  llvm-dwarfdump --debug-info split.so > dump
  prints 2 grep -c DW_TAG_compile_unit dump
  describe_code whole.so > expected
  describe_code split.so > actual
  grep -q 'helpers.h:7' actual
  diff expected actual
}

for triple in {x86_64,i386,aarch64,riscv64,powerpc64le,s390x}-linux-gnu thumbv7a-linux-gnueabihf; do
  check_target $triple -gdwarf-5
done
# These have REL relocations, linker relaxation and big-endian data.
for triple in {i386,riscv64,s390x}-linux-gnu; do
  check_target $triple -gdwarf-4
done
check_target x86_64-linux-gnu -gline-tables-only
