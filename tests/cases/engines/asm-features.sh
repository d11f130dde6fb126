#!/bin/bash
# File-scope asm keeps the target features of its own module through merging, renaming and splitting.
# matrix: full thin bfd default split
# engines: 23
source "$TESTS/prelude.sh"

# write_module NAME FEATURES INSTRUCTION
write_module() {
  cat > "$1.ll" <<SOURCE
target triple = "aarch64-unknown-linux-gnu"
module asm(target_features: "$2")
  ".globl $1_in_asm"
  "$1_in_asm:"
  ".Lshared: $3"
  "ret"
define i32 @$1_first(i32 %n) { ret i32 %n }
define i32 @$1_second(i32 %n) { ret i32 7 }
SOURCE
  assemble "$1.ll" "$1.o"
}
write_module vector +sve 'cntb x0'
write_module checksum +crc 'crc32b w0, w0, w1'
read -ra link_command <<< "$LINK"
link_command+=(--target=aarch64-linux-gnu -shared -nostdlib vector.o checksum.o -o library.so)
if [[ $SPLITTING == split ]]; then link_split "${link_command[@]}"; else "${link_command[@]}"; fi
holds 'cntb' llvm-objdump --mattr=+sve --disassemble-symbols=vector_in_asm library.so
holds 'crc32b' llvm-objdump --mattr=+crc --disassemble-symbols=checksum_in_asm library.so
