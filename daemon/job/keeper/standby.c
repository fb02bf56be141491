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

    return fitting >= cores ? cores : fitting ? fitting : 1;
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

static struct flock lock_of(int64_t slot)
{
    return (struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = slot, .l_len = 1};
}

int64_t standby_widen(int fd, int64_t slots)
{
    for (int64_t slot = 0; slot < slots; slot++) {
        struct flock lock = lock_of(slot);
        struct process_status holder;

        if (fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK)
            slots += is_ancestor(lock.l_pid) || (process_read_status(lock.l_pid, &holder) && holder.is_stopped);
    }
    return slots;
}

bool standby_take(int fd, int64_t slots)
{
    for (int64_t slot = 0; slot < slots; slot++) {
        struct flock lock = lock_of(slot);

        if (fcntl(fd, F_SETLK, &lock) == 0 || (errno != EAGAIN && errno != EACCES))
            return true;
    }
    return false;
}
