#include "nvcc/toolkit.h"

#include "base/files.h"
#include "base/units.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* The text of --version is in the binary: "Cuda compilation tools, release 13.0, V13.0.88". */
static void read_version(const char *program, size_t size, struct text *version)
{
    static const char lead[] = "Cuda compilation tools, release ";
    int fd = open(program, O_RDONLY | O_CLOEXEC);
    char *bytes = fd < 0 ? MAP_FAILED : mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);

    /* ptxas 12.0 also has a format string that begins like it. */
    for (const char *at = bytes; bytes != MAP_FAILED && !version->length &&
                                 (at = memmem(at, size - (size_t)(at - bytes), lead, strlen(lead)));
         at++) {
        size_t left = size - (size_t)(at - bytes);
        AUTO_FREE char *line = xstrndup(at, left < 60 ? left : 60);
        const char *number = strstr(line, ", V");

        if (number)
            text_add(version, number + 3, strspn(number + 3, "0123456789."));
    }
    if (bytes != MAP_FAILED)
        munmap(bytes, size);
    if (fd >= 0)
        close(fd);
}

char *toolkit_version(const char *program, const char *cache)
{
    AUTO_TEXT struct text version = {0};
    struct stat status;
    struct error err;

    if (!program || stat(program, &status) < 0)
        return NULL;
    AUTO_FREE char *path = xformat("%s/toolkit-%llx-%llx-%llx", cache, (unsigned long long)status.st_ino,
                                   (unsigned long long)status.st_size, (unsigned long long)status.st_ctime);
    if (files_read(path, KIB, &version, &err) < 0) {
        read_version(program, (size_t)status.st_size, &version);
        files_publish(path, version.data, version.length, &err);
    }
    return version.length ? text_take(&version) : NULL;
}
