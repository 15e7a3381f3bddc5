#!/usr/bin/env bash
# usage: regenerate.sh PREFIX exports|store
# Pins what an installation does now. The file of a released format must never be made again.
set -euo pipefail
prefix=$(realpath "$1")
here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")

exports() {
    nm --dynamic --defined-only --just-symbols "$prefix/lib/libperfd.so.0" | LC_ALL=C sort \
        >"$here/exports.txt"
}

store() {
    local steps='barriers 7 ring 3 hang 5' file version
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    cd "$scratch"
    export PATH=$prefix/bin:$PATH PERFD_STORE=$scratch/store PERFD_RUNTIME_DIR=$scratch
    mpicc.mpich -g -D_GNU_SOURCE -ffile-prefix-map="${here%/*}/programs=/src" \
        "${here%/*}/programs/steps.c" -o steps
    # shellcheck disable=SC2086 # the steps are words
    PERFD_NODE=n1 mpiexec.hydra -n 2 timeout -s KILL 3 perfd-wrap -q --job pinned ./steps $steps \
        >/dev/null || true
    perfq ranks --job pinned
    file=$(echo store/pinned/*/*.db)
    version=$(sqlite3 "$file" 'PRAGMA user_version')
    sqlite3 "$file" "UPDATE node SET run_key = '0123456789abcdef', user = 'hpc',
        destination = '/store/pinned/0123456789abcdef/n1-00000000.db'"
    {
        echo "-- Two ranks of 'steps $steps', killed while they hung."
        echo "PRAGMA application_id = $(sqlite3 "$file" 'PRAGMA application_id');"
        echo "PRAGMA user_version = $version;"
        sqlite3 "$file" .dump | sed "s|$scratch|/src|g; s|$prefix|/usr|g"
    } >"$here/store-$version.sql"
}

case $2 in
exports | store) "$2" ;;
*) exit 2 ;;
esac
