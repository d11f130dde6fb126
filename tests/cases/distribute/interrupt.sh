#!/bin/bash
# Ending the linker ends its distributor, and leaves none of their files.
# matrix: thin gold bfd
source "$TESTS/prelude.sh"

write_program
$CC -O2 -c $LTO main.c answer.c
cat > distributor <<'SCRIPT'
#!/bin/sh
: > "$1.unfinished"
echo $$ > pid
sleep 0.1
kill -TERM $PPID
exec sleep 100
SCRIPT
chmod +x distributor
if $LINK main.o answer.o -o prog -Wl,--thinlto-distributor=./distributor; then fail 'it linked'; fi
test ! -e "/proc/$(< pid)"
prints '' find . -name '*ingot-jobs*'
