#include "notes.h"

#include "old_glibc.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

bool note_begin(struct note *note, enum launch_field kind, const char *value)
{
    note->stream = open_memstream(&note->bytes, &note->length);
    if (!note->stream)
        return false;
    fputc('\0', note->stream); /* It ends the last field of a note that a full disk cut short. */
    note_add(note, kind, value);
    return true;
}

void note_add(struct note *note, enum launch_field kind, const char *value)
{
    fputc((int)kind, note->stream);
    fwrite(value, 1, strlen(value) + 1, note->stream);
}

/* A write past `ulimit -f` would kill the process. */
static bool may_grow(int fd, size_t bytes)
{
    struct rlimit limit;
    struct stat status;

    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && old_glibc_stat(fd, "", &status, AT_EMPTY_PATH) == 0 &&
           (rlim_t)status.st_size + bytes <= limit.rlim_cur;
}

void note_finish(struct note *note, const char *path)
{
    note_add(note, LAUNCH_END, "");
    bool is_whole = !ferror(note->stream);
    int fd = fclose(note->stream) == 0 && is_whole ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;

    if (fd >= 0 && may_grow(fd, note->length))
        (void)!write(fd, note->bytes, note->length);
    if (fd >= 0)
        close(fd);
    free(note->bytes);
}
