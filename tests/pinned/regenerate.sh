#!/usr/bin/env bash
# usage: regenerate.sh PREFIX exports|store|wire
# Pins what an installation does now. The sample of a released format must never be made again.
set -euo pipefail
prefix=$(realpath "$1")
cd "$(dirname "${BASH_SOURCE[0]}")"

case $2 in
exports)
    nm --dynamic --defined-only --just-symbols "$prefix/lib/libperfd.so.0" | LC_ALL=C sort \
        >exports.txt
    ;;
store | wire)
    cd ../e2e
    unshare --map-root-user --mount --uts /usr/bin/python3 -m pinning "$prefix" "$2"
    ;;
*) exit 2 ;;
esac
