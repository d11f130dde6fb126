#!/bin/bash
# A directory, file or symbolic link that has the job directory's name, and is not Ingot's, is left intact.
# matrix: thin
source "$TESTS/prelude.sh"

write_program
$CC -O2 -c $LTO main.c answer.c
mkdir -p user/prog.ingot-jobs/notes user/prog.ingot-jobs.1 user/target
echo data | tee user/prog.ingot-jobs/{lock,jobs.json,notes/todo} user/prog.ingot-jobs.2 user/target/file
ln -s target user/prog.ingot-jobs.3
cp -a user expected

distribute $LINK main.o answer.o -o user/prog
check_program user/prog
grep '^user/prog.ingot-jobs.4/' sent
fails_with 'the distributor false failed' $LINK main.o answer.o -o user/prog -Wl,--thinlto-distributor=false
rm -f user/prog
diff -r --no-dereference expected user
