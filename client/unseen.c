#include "unseen.h"

#include "base/files.h"
#include "base/key.h"
#include "base/path.h"
#include "base/units.h"
#include "protocol/jit_wire.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

char *unseen_begin(const char *state)
{
    char *list = xformat("%s/preload/unseen-%s", state, key_new().text);

    if (files_publish(list, "", 0, &(struct error){0}) == 0)
        setenv(JIT_UNSEEN_VARIABLE, list, 1);
    return list;
}

/* The library notes every compiler that has NVRTC's front end, and there are others. */
static bool holds_nvrtc(const char *path)
{
    static const char sign[] = "NVRTC_ERROR_COMPILATION";
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status = {0};
    char *bytes = fd < 0 || fstat(fd, &status) < 0
                      ? MAP_FAILED
                      : mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    bool holds = bytes == MAP_FAILED || memmem(bytes, (size_t)status.st_size, sign, strlen(sign));

    if (bytes != MAP_FAILED)
        munmap(bytes, (size_t)status.st_size);
    if (fd >= 0)
        close(fd);
    return holds;
}

void unseen_finish(const char *list, struct strings *objects)
{
    AUTO_TEXT struct text paths = {0};
    AUTO_STRINGS struct strings noted = {0};

    files_read(list, 64 * MIB, &paths, &(struct error){0});
    unlink(list);
    for (size_t at = 0; at < paths.length; at += strlen(paths.data + at) + 1)
        if (!strings_contain(&noted, paths.data + at))
            strings_add(&noted, paths.data + at);
    VEC_EACH (path, &noted)
        if (starts_with(path_base(*path), "libnvvm") || holds_nvrtc(*path))
            strings_add(objects, *path);
}
