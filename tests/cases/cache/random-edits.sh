#!/bin/bash
# Through a seeded sequence of edits and option changes, each cached link equals an uncached one.
# matrix: full thin default split
source "$TESTS/prelude.sh"

# SEED and STEPS in the environment give other and longer sequences.
RANDOM=${SEED:-22}
names=(main rate table text)
declare -A edit=([main]=0 [rate]=0 [table]=0 [text]=0 [header]=0)
compile_flags=('' -g -g '-g -gsplit-dwarf' '-gdwarf-4 -fPIC')
link_flags=('' '' -O1 -O3 -no-pie -march=haswell -fno-function-sections '-Wl,--wrap=rate' -rdynamic
  "$(opt -inline-threshold=-999)" "$(opt merge-functions)" "$(opt lto-partitions=3)" "$(opt lto-CGO0)" "$(opt exact-pipeline)")
compile_with=-g link_with=''

# An edit's number picks a constant, how many blank lines come first, and whether a static is added.
write() {
  local n=${edit[$1]} extra=''
  ((n % 3 != 1)) || extra='static volatile int visits; visits += "added"[visits & 3];'
  {
    printf "%$((n % 2))s" '' | tr ' ' '\n'
    echo "#include \"shared.h\" // edit $n"
    case $1 in
      main) echo "int main(int c, char **v) { $extra printf(\"%d %s\\n\", rate(c) + look(c) + limit + $((n / 4)), text(c)); }" ;;
      rate) echo "const int limit = $((n / 4)); static int calls; int pool[$((n / 2 + 1))];
        int rate(int n) { $extra return scale(n) + calls++; }
        __attribute__((noinline)) int rated(struct pair *p) { return p->left + calls; }" ;;
      table) echo "static int cells[4] = {1, $((n / 4))}; int pool[3];
        __attribute__((noinline)) static int at(int n) { return cells[n & 3]++ + pool[n]; }
        __attribute__((noinline)) int look(int n) { $extra struct pair p = {n}; return at(n) + at(rated(&p)); }" ;;
      text) echo "int __real_rate(int); __attribute__((weak)) int __wrap_rate(int n) { return 1000; }
        __attribute__((noinline)) const char *text(int n) { $extra return scale(n) > limit ? \"high$((n / 4))\" : \"low\"; }" ;;
    esac
  } > $1.c
  $CC -O2 -c -fcommon $LTO $compile_with $1.c
}
write_all() {
  echo "// edit ${edit[header]}
    struct pair { int left, right[$((edit[header] / 4 + 1))]; };
    extern const int limit;
    int printf(const char *, ...), rate(int), look(int), rated(struct pair *);
    const char *text(int);
    static inline int scale(int n) { return n * $((edit[header] / 2 + 2)); }" > shared.h
  for name in "${names[@]}"; do write $name; done
}
link_into() {
  rm -rf out "$1"
  mkdir out
  $LINK main.o rate.o table.o text.o $compile_with $link_with "${@:2}" -o out/prog 2>> log
  mv out "$1"
}

write_all
for ((step = 0; step < ${STEPS:-12}; step++)); do
  case $((RANDOM % 8)) in
    0) compile_with=${compile_flags[RANDOM % ${#compile_flags[@]}]} && write_all ;;
    1) edit[header]=$((RANDOM % 6)) && write_all ;;
    2 | 3) link_with=${link_flags[RANDOM % ${#link_flags[@]}]} ;;
    *) name=${names[RANDOM % 4]} && edit[$name]=$((RANDOM % 8)) && write $name ;;
  esac
  echo "step $step: ${edit[*]@K} $compile_with $link_with"
  link_into fresh
  link_into cached $(opt cache-dir=cache summary)
  diff -r fresh cached
done
cached/prog
grep -E 'Cache hits:.* [1-9][0-9]*/' log > hits || [[ $MODE-$SPLITTING == full-default ]]
