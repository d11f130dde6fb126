#!/bin/bash
# Prints where Cargo keeps the sources of a package that the workspace names, fetching it if need be.
#
#   crate-folder.sh NAME
set -euo pipefail

cargo metadata --locked --format-version=1 --manifest-path "$(dirname "$0")/../Cargo.toml" |
  jq -er --arg name "$1" '.packages[] | select(.name == $name) | .manifest_path | rtrimstr("/Cargo.toml")'
