#include "base/files.h"

#include "base/path.h"
#include "base/units.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

int files_read(const char *path, int64_t most_bytes, struct text *content, struct error *err)
{
    struct stat status;
    char chunk[16384];
    ssize_t got;

    if (stat(path, &status) < 0)
        return error_from_errno(err, "cannot read %s", path);
    if (!S_ISREG(status.st_mode))
        return error_set(err, -EINVAL, "%s is not a regular file", path);
    if (status.st_size > most_bytes)
        return error_set(err, -EFBIG, "%s is larger than %s", path, units_size(most_bytes).text);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_from_errno(err, "cannot read %s", path);
    text_add(content, "", 0);
    while ((got = read(fd, chunk, sizeof(chunk))) > 0)
        text_add(content, chunk, (size_t)got);
    int rc = got < 0 ? error_from_errno(err, "cannot read %s", path) : 0;
    close(fd);
    return rc;
}

int files_write_all(int fd, const void *bytes, size_t length)
{
    for (const char *next = bytes; length > 0;) {
        ssize_t written = write(fd, next, length);

        if (written >= 0) {
            next += written;
            length -= (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return -errno;
        }
    }
    return 0;
}

static int fill_and_close(int fd, const char *path, const void *bytes, size_t length, struct error *err)
{
    int rc = fd < 0 || files_write_all(fd, bytes, length) < 0 ? error_from_errno(err, "cannot write %s", path) : 0;

    if (fd >= 0 && close(fd) < 0 && rc == 0)
        rc = error_from_errno(err, "cannot write %s", path);
    return rc;
}

int files_write(const char *path, const void *bytes, size_t length, struct error *err)
{
    return fill_and_close(open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), path, bytes, length, err);
}

int files_publish(const char *path, const void *bytes, size_t length, struct error *err)
{
    AUTO_FREE char *folder = path_folder(path);
    AUTO_FREE char *draft = xformat("%s/.draftXXXXXX", folder);
    int rc = files_make_folders(folder, 0700, err);

    if (rc < 0)
        return rc;
    rc = fill_and_close(mkostemp(draft, O_CLOEXEC), path, bytes, length, err);
    if (rc == 0 && rename(draft, path) < 0)
        rc = error_from_errno(err, "cannot write %s", path);
    if (rc < 0)
        unlink(draft);
    return rc;
}

int files_make_folders(const char *path, mode_t mode, struct error *err)
{
    if (mkdir(path, mode) == 0 || errno == EEXIST)
        return 0;
    if (errno == ENOENT && path[0]) {
        AUTO_FREE char *parent = path_folder(path);

        if (!equals(parent, path) && files_make_folders(parent, mode, err) < 0)
            return err->code;
        if (mkdir(path, mode) == 0 || errno == EEXIST)
            return 0;
    }
    return error_from_errno(err, "cannot make the folder %s", path);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position)
{
    (void)status, (void)type, (void)position;
    remove(path);
    return 0;
}

void files_remove_tree(const char *path)
{
    if (rmdir(path) < 0)
        nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

bool files_is_regular(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

struct file_times files_times(const char *path)
{
    struct stat status;

    if (stat(path, &status) < 0)
        return (struct file_times){0};
    return (struct file_times){(double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec / 1e9,
                               (double)status.st_ctim.tv_sec + (double)status.st_ctim.tv_nsec / 1e9};
}

struct file_id files_id(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 ? (struct file_id){status.st_dev, status.st_ino} : (struct file_id){0};
}

bool files_is_still(const char *path, struct file_id id)
{
    struct file_id now = files_id(path);

    return now.device == id.device && now.inode == id.inode;
}

bool files_is_on_network(const char *path)
{
    /* NFS, SMB, SMB2, CIFS, Lustre, GPFS, BeeGFS, Ceph, AFS */
    static const uint32_t kinds[] = {0x6969,     0x517b,     0xfe534d42, 0xff534d42, 0x0bd00bd0,
                                     0x47504653, 0x19830326, 0x00c36400, 0x5346414f};
    struct statfs status = {0};

    statfs(path, &status);
    for (size_t i = 0; i < COUNT(kinds); i++)
        if ((uint32_t)status.f_type == kinds[i])
            return true;
    return false;
}
