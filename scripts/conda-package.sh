#!/bin/bash
# Installs a package of conda-forge's in the build folder, and prints where its programs are.
#
#   conda-package.sh NAME[=VERSION[=BUILD]]
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
folder=${CARGO_TARGET_DIR:-$root/target}/conda/${1//[^[:alnum:].]/-}

if [[ ! -d $folder/bin ]]; then
  if ! command -v micromamba > /dev/null; then
    echo "${1%%=*} comes from conda-forge; install micromamba" >&2
    exit 1
  fi
  micromamba create --yes --quiet --prefix "$folder" -c conda-forge "$1" >&2
fi
echo "$folder/bin"
