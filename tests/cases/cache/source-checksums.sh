#!/bin/bash
# A partition that survives an edit is reused with the edited file's MD5 in its line table.
# matrix: full thin split
source "$TESTS/prelude.sh"

write_parts
cat part?.c > parts.c
for flags in -g '-g -gsplit-dwarf'; do
  for edit in first second; do
    echo "// the $edit edit" >> parts.c
    $CC -O2 -c $LTO $flags main.c parts.c
    $LINK $flags main.o parts.o $(opt cache-dir=cache summary) -o prog 2> report
  done
  # With split DWARF a source file is one partition, and so a ThinLTO module is not split.
  if [[ $MODE == full || $flags == -g ]]; then grep -E 'Cache hits:.* ([2-9])/\1 partitions' report; fi
  llvm-dwarfdump --debug-line prog | grep -A2 'name: "parts.c"' | grep -o 'md5_checksum: .*' | sort -u > checksums
  prints "md5_checksum: $(md5sum < parts.c | cut -d' ' -f1)" cat checksums
  mv prog cached
  $LINK $flags main.o parts.o -o prog
  cmp prog cached
done
