#!/bin/bash
# Builds the LLVM=tuned plugin as OUTPUT, with its engines beside it. The one for LLVM 22 has the system's
# LLVM, linked statically for the host's target alone and laid out by BOLT. It is kept only if it links
# to the same bytes as the ordinary build.
#
#   build-tuned.sh OUTPUT
set -euo pipefail

output=$(realpath -m "$1")
root=$(realpath "$(dirname "$0")/..")
target=$(realpath -m "${CARGO_TARGET_DIR:-$root/target}")
ordinary=$target/release/libingot.so
work=$target/tuned-work
llvm_config=${LLVM_CONFIG:-llvm-config-22}

"$root/scripts/install-packages.sh" build tuned
PATH=$("$llvm_config" --bindir):$PATH
llvm_libraries=$("$llvm_config" --libdir)
unset INGOT_OPTIONS INGOT_CACHE_DIR

step() { echo "tuned build: $* (at $SECONDS s)"; }

cargo_here() { cargo "$1" --locked --manifest-path "$root/Cargo.toml" "${@:2}"; }

# Flags that send the library's own allocations to mimalloc. src/os/own_heap.rs has the other half.
use_mimalloc() {
  local pair
  echo -Wl,--wrap=free,--wrap=realloc
  for pair in {malloc,calloc,aligned_alloc,posix_memalign}=mi_@ _Z{nw,na}m=mi_new _Z{dl,da}Pv{,m}=mi_free \
    _Z{nw,na}mSt11align_val_t=mi_new_aligned _Z{dl,da}Pv{,m}St11align_val_t=mi_free \
    _Z{nw,na}mSt11align_val_tRKSt9nothrow_t=mi_new_aligned_nothrow; do
    pair=${pair/@/${pair%=*}}
    echo "-Wl,--wrap=${pair%=*},-u,${pair#*=},--defsym=__wrap_$pair"
  done
}

link_static_llvm() {
  local libraries
  cargo_here rustc --release -p ingot-plugin --features static-llvm --crate-type staticlib
  llvm-nm -D --defined-only -j "$target/release/llvm-22/libingot_engine.so" | sed 's/@.*//' > exports
  echo "{ global: $(sed 's/$/;/' exports) local: *; };" > exports.map
  # The bridge refers to Polly weakly, so nothing else would pull it in.
  sed 's/^/-Wl,-u,/' exports - <<< _Z18getPollyPluginInfov > roots
  use_mimalloc >> roots
  read -ra libraries <<< "$("$llvm_config" --link-static --libs native lto passes extensions)"
  # A C++ library of its own keeps the plugin's heap apart from the linker's.
  clang++ -shared -fuse-ld=lld -static-libstdc++ -o static.so @roots "$target/release/libingot_engine.a" \
    "-L$llvm_libraries" "${libraries[@]}" -lz -lzstd \
    -Wl,--emit-relocs,--gc-sections,--no-undefined,--build-id=sha1,-z,nodelete,--version-script=exports.map
}

# compile PROGRAM FLAG... < SOURCES: into a folder for each kind of link. The front end runs once.
compile() {
  mkdir -p {full,thin,debug}-"$1"
  # shellcheck disable=SC2016  # the inner shell expands them
  xargs -d '\n' -P "$(nproc)" -I {} bash -ec '
    name=$(basename "$1").o source=$1 program=$2
    clang -O2 -g -w -fPIC -fno-semantic-interposition -DNDEBUG "${@:3}" -c -emit-llvm \
      -Xclang -disable-llvm-passes "$source" -o "$name.bc"
    clang -O2 -c -flto "$name.bc" -o "debug-$program/$name"
    opt -strip-debug "$name.bc" -o "$name.bc"
    clang -O2 -c -flto "$name.bc" -o "full-$program/$name"
    clang -O2 -c -flto=thin "$name.bc" -o "thin-$program/$name"
    rm "$name.bc"' compile {} "$@"
}

# One C and one C++ library, neither of them in the benchmark.
compile_training_programs() {
  local oniguruma leveldb
  oniguruma=$("$root/scripts/crate-folder.sh" onig_sys)/oniguruma/src
  printf '#define %s\n' HAVE_{ALLOCA_H,INTTYPES_H,STDINT_H,SYS_TYPES_H} 'SIZEOF_INT 4' \
    'SIZEOF_'{LONG,LONG_LONG,VOIDP}' 8' > config.h
  printf '%s\n' "$oniguruma"/*.c | grep -vE '(_data.*|mktable.c|koi8.c|regpos.*)$' |
    compile oniguruma -I. "-I$oniguruma"

  leveldb=$("$root/scripts/crate-folder.sh" leveldb-sys)/deps/leveldb-1.22
  printf '%s\n' "$leveldb"/{db,table,util}/*.cc | grep -vE '(_test|_bench|_windows|leveldbutil|testharness|testutil)\.cc$' |
    compile leveldb -std=c++11 -DLEVELDB_PLATFORM_POSIX -DLEVELDB_HAS_PORT_CONFIG_H=0 \
      -DLEVELDB_IS_BIG_ENDIAN=0 "-I$leveldb" "-I$leveldb/include"
}

# link_training_programs PLUGIN ENDING. Threads would fight over BOLT's counters, so processes
# share the cores instead.
link_training_programs() {
  # shellcheck disable=SC2016  # the inner shell expands them
  printf '%s\n' {debug,full,thin}-{leveldb,oniguruma} | xargs -P "$(nproc)" -I {} bash -ec \
    'ld.bfd -shared -plugin "$2" -plugin-opt=jobs=1 "$1"/*.o -o "$1.$3"' link {} "$@"
}

rm -rf "$work"
mkdir -p "$work"
trap 'rm -rf "$work"' EXIT
cd "$work"

step 'linking LLVM statically'
link_static_llvm
step 'compiling the training programs'
compile_training_programs
step 'instrumenting'
llvm-bolt static.so -o instrumented.so -instrument -instrument-calls \
  "-runtime-instrumentation-lib=$llvm_libraries/libbolt_rt_instr.a" \
  "-instrumentation-file=$work/profile" -instrumentation-file-append-pid &> log || { cat log >&2 && exit 1; }
step 'training'
link_training_programs "$work/instrumented.so" trained
merge-fdata profile.* -o merged.fdata &> log || { cat log >&2 && exit 1; }
step 'laying out'
llvm-bolt static.so -o tuned.so -data=merged.fdata -reorder-blocks=ext-tsp -reorder-functions=cdsort \
  -split-functions -split-all-cold -split-eh -icf=safe -plt=hot -use-gnu-stack &> log || { cat log >&2 && exit 1; }

step 'comparing with the ordinary build'
link_training_programs "$ordinary" ordinary
link_training_programs "$work/tuned.so" tuned
for expected in *.ordinary; do
  cmp "$expected" "${expected%.*}.tuned" ||
    { echo 'The tuned build emits other code than the ordinary one; use LLVM=system.' >&2 && exit 1; }
done
directory=${output%/*}
rm -rf "$directory"/llvm-*
mkdir -p "$directory"
cp -a "$target"/release/llvm-* "$directory"
cp "$ordinary" "$output"
rm "$directory/llvm-22/libLLVM.so"
mv tuned.so "$directory/llvm-22/libingot_engine.so"
step 'done'
