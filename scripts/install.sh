#!/bin/bash
# Installs built programs and a plugin. `ingot setup` lays out everything but the programs.
#
#   install.sh PREFIX BUILD_DIR PLUGIN
#   install.sh --remove PREFIX
set -euo pipefail

if [[ $1 == --remove ]]; then
  bin=$2/bin
  if [[ ! -x $bin/ingot ]]; then
    echo "Ingot is not installed in $2; pass the PREFIX that you installed with." >&2
    exit 1
  fi
  "$bin/ingot" setup --remove
  rm -f -- "$bin"/{ingot,ingot-ld,ingot-remote}
  exit
fi

bin=$1/bin build_dir=$2 plugin=$3
programs=("$build_dir"/{ingot,ingot-ld})
for file in "${programs[@]}" "$plugin"; do
  if [[ ! -f $file ]]; then
    echo "$file is not built; run make first, as a user who has cargo on PATH." >&2
    exit 1
  fi
done
# The demo and the tests can do without it.
if [[ -f $build_dir/ingot-remote ]]; then programs+=("$build_dir/ingot-remote"); fi

umask 022
mkdir -p -- "$bin"
install -m 755 -- "${programs[@]}" "$bin"
"$bin/ingot" setup --plugin "$plugin"
