#!/bin/sh
# usage: unshare --pid --fork --mount --uts --ipc --net --cgroup boot-systemd.sh DIR
# Runs systemd as the first process of those namespaces, with only the units in DIR/units.
# It can write to DIR, to a /run and a /var/lib of its own, and to its own cgroups.
set -eu
dir=$1
mount --bind "$dir" "$dir"
mount -o remount,bind,ro /
mount -t proc proc /proc
mount -t sysfs -o ro sysfs /sys
mount --bind -o ro /proc/sys /proc/sys
mount -t cgroup2 cgroup2 /sys/fs/cgroup
mount -t tmpfs -o mode=755 tmpfs /run
mount -t tmpfs -o mode=755 tmpfs /var/lib
mount -t tmpfs -o mode=1777 tmpfs /dev/shm
mount --bind /dev/null /dev/console 2>/dev/null || true
exec env -i container=test SYSTEMD_UNIT_PATH="$dir/units" SYSTEMD_GENERATOR_PATH=/nonexistent \
    /lib/systemd/systemd --system --unit=test.target --log-target=journal --show-status=no
