#!/bin/bash
# summary shows which level served a link: the whole link, a module or a partition.
# matrix: full thin
source "$TESTS/prelude.sh"

write_parts
$CC -O2 -c $LTO ./*.c
hits() { $LINK ./*.o $(opt cache-dir=cache summary split-size=1) -o prog 2>&1 | sed -n 's/^Cache hits: //p'; }
edit() { sed -i 's/n + 3/n + 103/' part3.c && $CC -O2 -c $LTO part3.c; }
if [[ $MODE == full ]]; then
  holds '^0/1 links, 0/0 modules, 0/7 partitions' hits
  prints '1/1 links, 0/0 modules, 0/0 partitions' hits
  edit
  holds '^0/1 links, 0/0 modules, [56]/7 partitions' hits
else
  holds '^0/0 links, 0/7 modules' hits
  prints '0/0 links, 7/7 modules, 0/0 partitions' hits
  edit
  holds '^0/0 links, 6/7 modules' hits
fi
prints 121 ./prog
