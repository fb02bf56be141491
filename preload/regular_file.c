#include "regular_file.h"

#include "old_glibc.h"

#include <stdio.h>
#include <stdlib.h>

char *regular_file_read(const char *path, size_t *length)
{
    struct stat status;
    FILE *file =
        old_glibc_stat(AT_FDCWD, path, &status, 0) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    char *bytes = file ? calloc((size_t)status.st_size + 1, 1) : NULL;

    *length = bytes ? fread(bytes, 1, (size_t)status.st_size, file) : 0;
    if (file)
        fclose(file);
    return bytes;
}
