#!/bin/bash
# The job file follows DTLTO's schema: its exact fields, and a module and an index first in every job.
# matrix: full thin split
source "$TESTS/prelude.sh"

write_parts
$CC -O2 -c $LTO ./*.c
distribute $LINK ./*.o -o prog $(opt save-temps)
prints 21 ./prog
jq -e 'def has_strings(count): type == "array" and length >= count and all(type == "string");
  keys == ["common", "jobs"]
  and (.common | keys == ["args", "inputs", "linker_output"]
    and (.linker_output | type == "string") and (.args | has_strings(1)) and (.inputs | has_strings(0)))
  and (.jobs | length > 1 and all(keys == ["args", "inputs", "outputs"]
    and (.args | has_strings(0)) and (.inputs | has_strings(2)) and (.outputs | has_strings(1))))' \
  prog.ingot-jobs/jobs.json
for index in $(jq -r '.jobs[].inputs[1]' prog.ingot-jobs/jobs.json); do
  holds GLOBALVAL_SUMMARY_BLOCK llvm-bcanalyzer -dump "$index"
done
