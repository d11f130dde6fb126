#!/bin/bash
# On each target, the combined object has the symbols, sections, tables and code of the unsplit one.
# matrix: full mold
source "$TESTS/prelude.sh"

cat > first.cc <<'SOURCE'
void report(const char *, const void *);
static volatile int counter = 1;
static thread_local volatile int depth;
namespace { struct Guard { ~Guard() { report("leave", this); } }; }
__attribute__((noinline)) static int scale(int value) { Guard guard; report("scale", 0); return value * counter + depth; }
static int negate(int value) { return -value; }
template <class T> __attribute__((noinline)) T twice(T value) { report("twice", 0); return value + value; }
__attribute__((weak)) int get_default() { return 7; }
const char *get_name(unsigned index) { static const char *const names[] = {"second", "leave", "scale", "twice"}; return names[index]; }
int run_first(int value) { Guard guard; depth = value; counter = 2; report("scale", (void *)negate); return scale(value) + twice(value); }
int run_again(int value) { try { return scale(value + 1) + get_default(); } catch (int code) { return code + counter; } }
SOURCE
cat > second.cc <<'SOURCE'
void report(const char *, const void *);
int run_first(int);
static volatile int counter = 3;
__attribute__((noinline)) static int scale(int value) { report("second", 0); return value + counter; }
int run_second(int value) { counter = value; return scale(value) + run_first(value); }
__attribute__((cold)) int run_last(int value) { report("leave", 0); return scale(value) * 3; }
SOURCE
echo '__attribute__((visibility("hidden"))) void __gxx_personality_v0(void) {}' > runtime.c

# Only an unsplit module merges the variables that partitions share, so the links turn that off.

# describe_object FILE: the symbols, the sections, the attributes and the address-significance table.
describe_object() {
  llvm-readelf -sW "$1" | awk '$4 != "SECTION" && $NF !~ /^(\.L|\$)/ { $1 = $2 = ""; if ($7 != "UND") $7 = ""; print }' |
    sed -E 's/ +[0-9]+ ([^ ]+)$/ \1/' | grep -v 'Symbol table\|contains' | sort
  llvm-readobj --sections "$1" | awk '$1 == "Name:" { name = $2 } $1 == "Flags" { print name, $3 }' | sort
  llvm-readobj --arch-specific --notes "$1" | grep -vE '^File:|Offset'
  llvm-readobj --addrsig "$1" | awk '$1 == "Sym:" && $2 !~ /^[.(]/ { print $2 }' | sort
  readelf -p .comment "$1"
}

# describe_code FILE: the linked instructions in order, with the symbols that they reach but no addresses.
describe_code() {
  llvm-objdump -d --no-show-raw-insn --no-leading-addr "$1" | tail -n +3 |
    sed -E '/\.word/d; s/-?(0x[0-9a-f]+|\b[0-9]+\b)/N/g; s/<(\.L|\$|\.)[^>]*>//'
}

while read -r triple flags; do
  echo "$triple $flags"
  read -ra flags <<< "--target=$triple -fPIC $flags"
  $CXX -O2 "${flags[@]}" -c $LTO first.cc second.cc
  $CC "${flags[@]}" -c runtime.c
  read -ra options <<< "$(opt save-temps=prelink -addrsig -enable-global-merge=0)"
  arguments=("${flags[@]}" -shared -nostdlib first.o second.o runtime.o "${options[@]}")
  link_split $LINK "${arguments[@]}" $(opt split-size=1) -o split
  $LINK "${arguments[@]}" $(opt no-split) -o whole
  diff <(describe_object whole.lto.o) <(describe_object split.lto.o)
  diff <(describe_code whole) <(describe_code split)
done <<'TARGETS'
x86_64-linux-gnu -fcf-protection -fno-semantic-interposition
i686-linux-gnu
aarch64-linux-gnu -mbranch-protection=standard
armv7-linux-gnueabihf
riscv64-linux-gnu
powerpc64le-linux-gnu
s390x-linux-gnu
TARGETS
