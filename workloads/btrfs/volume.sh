#!/usr/bin/env bash
# Usage: workloads/btrfs/volume.sh requires|setup|teardown, from the project's root.
# Keeps a btrfs image under build/. BTRFS_STATE is "fresh" (the default) or "fragmented".
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
scratch=build/workloads/btrfs-scratch

refuse() {
    echo "$*" >&2
    exit 1
}

requires() {
    [ "$(id -u)" -eq 0 ] || refuse "Mounting a btrfs image needs root."
    command -v mkfs.btrfs >/dev/null || refuse "mkfs.btrfs is missing: install btrfs-progs."
    local device
    if ! device=$(losetup --find 2>/dev/null) || [ ! -b "$device" ]; then
        refuse "There is no free loop device; a container needs --privileged for one."
    fi
    grep -qw btrfs /proc/filesystems || modprobe --dry-run btrfs 2>/dev/null ||
        refuse "This kernel has no btrfs."
}

teardown() {
    if mountpoint -q $scratch/mount; then
        umount $scratch/mount || umount --lazy $scratch/mount
    fi
    rm -rf $scratch
}

setup() {
    local state=${BTRFS_STATE:-fresh}
    [[ $state == fresh || $state == fragmented ]] ||
        refuse "BTRFS_STATE is \"$state\"; it must be fresh or fragmented."
    teardown
    trap teardown EXIT
    mkdir -p $scratch/mount
    truncate --size 400M $scratch/image
    mkfs.btrfs --quiet --metadata single $scratch/image >/dev/null
    # ssd_spread makes data allocations search for clusters of free space, as metadata ones do.
    mount -o loop,ssd_spread,nodiscard,nobarrier,noatime $scratch/image $scratch/mount
    btrfs --quiet subvolume create $scratch/mount/volume
    [ "$state" = fresh ] || build/workloads/btrfs-churn fragment $scratch/mount
    trap - EXIT
}

case ${1:-} in
requires) requires ;;
setup) setup ;;
teardown) teardown ;;
*) refuse "Usage: $0 requires|setup|teardown" ;;
esac
