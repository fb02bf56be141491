#include "recorder/used_file.h"

#include "base/files.h"
#include "base/path.h"
#include "nvcc/demangle.h"
#include "protocol/used_list.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static int read_if_there(struct used_list *list, const char *path, struct error *err)
{
    return access(path, F_OK) < 0 ? 0 : used_list_read(list, path, err);
}

int used_file_check(const char *path, struct error *err)
{
    AUTO_FREE char *file = path_behind_links(path), *folder = path_folder(file);
    struct used_list list = {0};
    int rc =
        access(folder, W_OK) < 0 ? error_from_errno(err, "cannot write %s", path) : read_if_there(&list, path, err);

    used_list_fini(&list);
    return rc;
}

static mode_t mode_for(const char *path)
{
    mode_t mask = umask(0);
    struct stat status;

    umask(mask);
    return stat(path, &status) == 0 ? status.st_mode & 0777 : 0666 & ~mask;
}

static json_t *merge(const char *path, const struct census *census, struct error *err)
{
    AUTO_TEXT struct text content = {0};
    struct used_list list = {0};
    int rc = read_if_there(&list, path, err);
    mode_t mode = mode_for(path);

    used_list_settle(&list);
    size_t known = list.entries.count;
    VEC_EACH (kernel, &census->kernels) {
        AUTO_FREE char *name = demangle_comparable((*kernel)->symbol);

        /* A process that is killed has named its kernels, and not yet counted them. */
        used_list_add(&list, name + (starts_with(name, "void ") ? 5 : 0),
                      (*kernel)->launches ? (*kernel)->launches : 1, (double)(*kernel)->nanoseconds / 1e3);
    }
    used_list_settle(&list);
    size_t listed = list.entries.count;
    used_list_format(&list, &content);
    used_list_fini(&list);
    if (rc < 0 || files_publish(path, content.data, content.length, err) < 0)
        return NULL;
    chmod(path, mode);
    return json_pack("{s:I,s:I}", "listed", (json_int_t)listed, "added", (json_int_t)(listed - known));
}

/* The ranks of one job may all add to one list. The file is replaced, so it is its folder that they lock. */
json_t *used_file_add(const char *path, const struct census *census, struct error *err)
{
    AUTO_FREE char *file = path_behind_links(path), *folder = path_folder(file);
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (lock < 0) {
        error_from_errno(err, "cannot write %s", path);
        return NULL;
    }
    flock(lock, LOCK_EX);
    json_t *counts = merge(file, census, err);
    close(lock);
    return counts;
}
