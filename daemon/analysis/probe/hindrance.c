#include "probe/hindrance.h"

#include "base/path.h"
#include "base/units.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/statvfs.h>

/* A compiler that can't write often fails with some other error, and its temporary files are gone by now. */
#define LEAST_FREE_BYTES (8 * MIB)

static bool is_nearly_full(const char *folder)
{
    struct statvfs status;

    return statvfs(folder, &status) == 0 && status.f_blocks &&
           ((double)status.f_bavail * (double)status.f_frsize < LEAST_FREE_BYTES ||
            (status.f_files && status.f_favail < 64));
}

const char *hindrance_find(const json_t *record, const char *messages, const char *folder)
{
    const char *outcome = json_get_string(record, "outcome");

    if (!outcome || equals(outcome, "cancelled"))
        return "a compile was stopped by someone else";
    if (!among(outcome, "error crashed"))
        return NULL;
    int64_t number = json_get_integer(record, "exit_code") - 128;
    if (number == SIGKILL || number == SIGTERM || number == SIGINT || number == SIGHUP ||
        strstr(messages, "Killed signal terminated") || strstr(messages, "due to signal 9") ||
        strstr(messages, "due to signal 15"))
        return "a compile was killed from outside";
    if (strstr(messages, strerror(ENOSPC)) || strstr(messages, strerror(EDQUOT)) || is_nearly_full(folder) ||
        is_nearly_full(path_temp_folder()))
        return "the disk was full";
    return NULL;
}
