/* Whole files and folders. */
#pragma once

#include "base/error.h"
#include "base/text.h"

#include <sys/types.h>

/* Appends a regular file of at most `most_bytes` to `content`. Anything else is refused unread. */
int files_read(const char *path, int64_t most_bytes, struct text *content, struct error *err);
int files_write(const char *path, const void *bytes, size_t length, struct error *err);
/* Writes a private file that readers see whole or not at all, making its folder if need be. */
int files_publish(const char *path, const void *bytes, size_t length, struct error *err);
/* Returns 0 or -errno. Waits when `fd` is non-blocking and full. */
int files_write_all(int fd, const void *bytes, size_t length);
int files_make_folders(const char *path, mode_t mode, struct error *err);
/* Never follows links. */
void files_remove_tree(const char *path);
bool files_is_regular(const char *path);
/* Seconds by the calendar, or zeros for no file. A program can set the first, as `cp -p` does, but not the second.
 */
struct file_times {
    double written_s, changed_s;
};
struct file_times files_times(const char *path);
/* Tells a file from another that takes its name. All zero for none. */
struct file_id {
    dev_t device;
    ino_t inode;
};
struct file_id files_id(const char *path);
bool files_is_still(const char *path, struct file_id id);
/* Whether the path lies on NFS or its like, where other hosts share files but not sockets or mapped memory. */
bool files_is_on_network(const char *path);
