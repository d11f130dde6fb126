#!/bin/bash
# Unpacks packages of Debian unstable under a directory, from the mirror that this system uses.
# It needs no privileges and installs nothing. ONLY is a pattern for the paths to unpack.
#
#   download-packages.sh OUTPUT_DIRECTORY PACKAGE...
set -euo pipefail

output_directory=$(realpath -m -- "$1")
mkdir -p -- "${output_directory%/*}"
# Builds of several targets may ask for the same directory at once.
exec 9> "$output_directory.lock"
flock 9
[[ ! -d $output_directory ]] || exit 0

state=$(mktemp -d "$output_directory.XXXXXX")
trap 'rm -rf "$state"' EXIT
mkdir -p "$state"/{lists/partial,cache,packages,root}

keyring=/usr/share/keyrings/debian-archive-keyring.gpg
codename=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
# shellcheck disable=SC2016  # apt expands it
mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' \
  "Release: $codename" 'Component: main' 'Identifier: Packages' | sed -n 1p)
echo "deb [signed-by=$keyring target=Packages] ${mirror:?apt has no Debian mirror} sid main" > "$state/sources.list"

run_apt() {
  apt-get -qq -o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts=/dev/null \
    -o Dir::State::Lists="$state/lists" -o Dir::State::status=/dev/null -o Dir::Cache="$state/cache" \
    -o APT::Sandbox::User="$(id -un)" -o APT::Update::Error-Mode=any "$@"
}
echo "Downloading from Debian unstable: ${*:2}"
run_apt update
cd "$state/packages"
run_apt download "${@:2}"
for package in ./*.deb; do
  dpkg-deb --fsys-tarfile "$package" | tar -xC "$state/root" --wildcards ${ONLY:+"$ONLY"}
done
mv -T "$state/root" "$output_directory"
