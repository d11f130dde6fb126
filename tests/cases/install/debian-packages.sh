#!/bin/bash
# Only missing packages are installed, and they are named first.
# engines: 22
source "$TESTS/prelude.sh"

mkdir mocks
cat > mocks/dpkg-query <<'SCRIPT'
#!/bin/bash
[[ ${!#} != "$ABSENT" ]] && printf 'installed '
SCRIPT
cat > mocks/apt-get <<'SCRIPT'
#!/bin/bash
echo "$*" >> calls
exit "${APT_STATUS:-0}"
SCRIPT
cat > mocks/sudo <<'SCRIPT'
#!/bin/bash
exec "$@"
SCRIPT
chmod +x mocks/*
set_up() { env PATH="$PWD/mocks:$PATH" "$@" "$ROOT/scripts/install-packages.sh" build; }

prints '' set_up ABSENT=cmake
[[ ! -e calls ]]
prints 'Installing missing packages: llvm-22-dev' set_up ABSENT=llvm-22-dev
grep -x 'install .*recommends llvm-22-dev' calls
fails_with 'run: apt-get install clang-22' set_up ABSENT=clang-22 APT_STATUS=100
