#include "keeper/standby.h"

#include "base/machine.h"
#include "base/process.h"
#include "base/units.h"
#include "protocol/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define USUAL_JOB_BYTES (2 * GIB)

int64_t standby_usual_slots(int64_t job_bytes)
{
    int64_t cores = machine_usable_cores();
    int64_t fitting = limits_default_memory() / (job_bytes ? job_bytes : USUAL_JOB_BYTES);

    return fitting < cores ? fitting : cores;
}

int standby_open(const struct home *home)
{
    AUTO_FREE char *path = xformat("%s/slots.lock", home->runtime);

    return home_prepare(home, &(struct error){0}) < 0 ? -1 : open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
}

static bool is_ancestor(pid_t other)
{
    struct process_status status;

    for (pid_t pid = getppid(); pid > 1 && process_read_status(pid, &status); pid = status.parent)
        if (pid == other)
            return true;
    return false;
}

bool standby_take(int fd, int64_t slots)
{
    for (int64_t slot = 0; slot == 0 || slot < slots; slot++) {
        struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = slot, .l_len = 1};
        struct process_status holder;

        if (fcntl(fd, F_SETLK, &lock) == 0 || (errno != EAGAIN && errno != EACCES))
            return true;
        if (fcntl(fd, F_GETLK, &lock) < 0 || lock.l_type == F_UNLCK)
            continue;
        if (is_ancestor(lock.l_pid)) /* A launcher inside a compile is part of that job. */
            return true;
        if (process_read_status(lock.l_pid, &holder) && holder.is_stopped)
            slots = (slots < 1 ? 1 : slots) + 1;
    }
    return false;
}
