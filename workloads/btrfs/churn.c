/* Allocates and deletes extents and snapshots on a btrfs file system, or fragments its free space.
 * volume.sh makes the file system. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/btrfs.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    BLOCK_BYTES = 4096,
    ROUND_COUNT = 2,
    EXTENTS_PER_ROUND = 1000,
    EXTENT_BYTES = 4 * BLOCK_BYTES,
};

static int checked(int result, const char *what)
{
    if (result < 0)
        err(1, "%s", what);
    return result;
}

static int create_file(int folder, const char *name)
{
    return checked(openat(folder, name, O_CREAT | O_TRUNC | O_WRONLY, 0600), name);
}

/* The gaps keep the extents from merging. */
static void allocate_extents(int file, off_t count, off_t bytes)
{
    for (off_t i = 0; i < count; i++)
        checked(fallocate(file, 0, 2 * i * bytes, bytes), "fallocate");
}

/* Two files take blocks in turn until the disk is full; deleting one leaves only single blocks. */
static void fragment(int root)
{
    int files[] = {create_file(root, "kept"), create_file(root, "dropped")};
    off_t block = 0;
    while (fallocate(files[block % 2], 0, block * BLOCK_BYTES, BLOCK_BYTES) == 0)
        block++;
    if (errno != ENOSPC)
        err(1, "fallocate");
    close(files[0]);
    close(files[1]);
    checked(syncfs(root), "syncfs");
    checked(unlinkat(root, "dropped", 0), "unlink");
    checked(syncfs(root), "syncfs");
}

static void churn(int root)
{
    int volume = checked(openat(root, "volume", O_RDONLY | O_DIRECTORY), "volume");
    struct btrfs_ioctl_vol_args snapshot = {.fd = volume, .name = "snapshot"};
    for (int round = 0; round < ROUND_COUNT; round++) {
        int file = create_file(volume, "extents");
        allocate_extents(file, EXTENTS_PER_ROUND, EXTENT_BYTES);
        close(file);
        checked(ioctl(root, BTRFS_IOC_SNAP_CREATE, &snapshot), "creating a snapshot");
        checked(unlinkat(volume, "extents", 0), "unlink");
        checked(ioctl(root, BTRFS_IOC_SNAP_DESTROY, &snapshot), "deleting a snapshot");
        checked(ioctl(root, BTRFS_IOC_SYNC, NULL), "sync");
    }
    close(volume);
}

int main(int argc, char **argv)
{
    if (argc != 3 || (strcmp(argv[1], "churn") != 0 && strcmp(argv[1], "fragment") != 0))
        errx(2, "usage: btrfs-churn churn|fragment MOUNT_POINT");
    int root = checked(open(argv[2], O_RDONLY | O_DIRECTORY), argv[2]);
    if (strcmp(argv[1], "churn") == 0)
        churn(root);
    else
        fragment(root);
    close(root);
    return 0;
}
