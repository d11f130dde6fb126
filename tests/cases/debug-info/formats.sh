#!/bin/bash
# In every debug format, whether Ingot merges it or keeps each source file in one partition, gdb finds
# the statics of the current file. The same file is compiled twice, and its two units stay apart.
# matrix: split
# timeout: 300
source "$TESTS/prelude.sh"

cat > counter.c <<'EOF'
#define NAME(suffix) JOIN(PREFIX, suffix)
#define JOIN(prefix, suffix) PASTE(prefix, suffix)
#define PASTE(prefix, suffix) prefix##_##suffix
static volatile int count = START;
__attribute__((noinline)) int NAME(get)(void) { return count; }
__attribute__((noinline)) int NAME(add)(void) { return count += 1; }
EOF
cat > main.c <<'EOF'
int left_get(void), left_add(void), right_get(void), right_add(void);
int main(void) {
  int sum = left_get();
  sum += left_add();
  sum += right_get();
  return sum + right_add() != 62;
}
EOF
$CC -O2 -c main.c

# check_format COMPILE_FLAGS LINK_FLAGS SECTION
check_format() {
  echo "checking: $1 $2"
  $CC -O2 -g $1 -c $LTO -DPREFIX=left -DSTART=10 counter.c -o left.o
  $CC -O2 -g $1 -c $LTO -DPREFIX=right -DSTART=20 counter.c -o right.o
  link_split $LINK $2 left.o right.o main.o -o prog
  ./prog
  holds "\\.debug_$3 " llvm-readelf --sections prog
  llvm-dwarfdump --verify --quiet prog
  llvm-dwarfdump --debug-info prog > dump
  prints 2 grep -cE 'DW_TAG_(compile|skeleton)_unit' dump
  lacks 'DW_AT_producer.*Ingot' dump
  prints '10 10 20 20' get_gdb_values prog 'break '{left,right}_{get,add} run \
    'print count' continue 'print count' continue 'print count' continue 'print count'
}

check_format -gdwarf-5 '' addr
check_format -gdwarf-4 '' ranges
check_format '-gdwarf-5 -gdwarf64' '' addr
check_format '-gdwarf-4 -gdwarf64' '' ranges
check_format -gembed-source '' line_str
check_format -fdebug-macro '' macro
check_format '-gdwarf-4 -fdebug-macro' '' macinfo
check_format '-gdwarf-4 -fdebug-macro' "$(opt -use-gnu-debug-macro)" macro
check_format '-gdwarf-4 -fdebug-ranges-base-address' '' ranges
check_format '' "$(opt -generate-arange-section)" aranges
check_format '-gdwarf-4 -gpubnames' '' pubnames
check_format -ggnu-pubnames '' gnu_pubnames
check_format '' -Wl,--compress-debug-sections=zlib info
# These are not merged.
check_format -gdwarf-3 '' info
# gdb 13 finds no function through the one name index of an unsplit link, so there is nothing to compare with.
DIFFERENTIAL='' check_format -gpubnames '' names
check_format -gsplit-dwarf '-g -gsplit-dwarf' addr
check_format '' "$(opt -generate-type-units)" info
