#!/bin/bash
# thinlto-index-only writes the same shards, lists and names as LLVMgold, and clang compiles from them.
# matrix: thin gold bfd mold
source "$TESTS/prelude.sh"

write_program
mkdir in
for name in main answer; do $CC -O2 -c $LTO -fthin-link-bitcode=in/$name.min $name.c -o in/$name.o; done
options=$(opt thinlto-index-only=list thinlto-emit-imports-files 'thinlto-prefix-replace=in/;shards/' 'thinlto-object-suffix-replace=.min;.o')
# LLVMgold reads minimised bitcode only from the very build of LLVM that it runs on.
LLVM_OVERRIDE_PRODUCER=$(llvm-config --version) $CC -O2 $LTO -fuse-ld=gold in/main.min in/answer.min $options -o prog
mv shards theirs
mv list theirs.list
$LINK in/main.min in/answer.min $options -o prog
[[ ! -e prog ]]
diff -r theirs shards
diff theirs.list list
prints in/answer.o cat shards/main.o.imports
for name in main answer; do $CC -O2 -c -x ir in/$name.o -fthinlto-index=shards/$name.o.thinlto.bc -o $name.o; done
$CC main.o answer.o -o prog
prints 42 ./prog
omits answer code_of main prog

$LINK in/main.o in/answer.o $(opt thinlto-index-only) -o other
prints 'in/answer.o.thinlto.bc in/main.o.thinlto.bc' echo in/*.o.*

# A shard cannot say that a common symbol is larger elsewhere.
echo 'int pool[2]; int main(int n, char **v) { return pool[n]++; }' > small.c
echo 'int pool[300];' > large.c
$CC -O2 -c -fcommon $LTO small.c large.c
for order in 'small.o large.o' 'large.o small.o'; do
  if $LINK $order $(opt thinlto-index-only) -o common 2> errors; then
    for name in small large; do $CC -O2 -c -x ir $name.o -fthinlto-index=$name.o.thinlto.bc -o $name.native; done
    $CC small.native large.native -o common
    holds '0+4b0 . pool' nm -S common
  else
    grep "small.o.*common symbol 'pool'.*-fno-common" errors
  fi
done
