/*
 * Preloaded by the tests, it makes the system fail for ptxwatch's own programs, as the environment says:
 *   FAULT_COUNTDOWN=FILE  the file holds a number that all processes count down; the call that reaches 0 fails
 *   FAULT_FULL=FOLDER     nothing more can be written to files below it
 *   FAULT_STALL=1         a thread stands still for half a second after it has emptied a file
 *   FAULT_NFS=1           every path is on NFS
 *   FAULT_CLOCK=FILE      the file holds seconds to add to the calendar
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static long *countdown, *clock_offset;
static const char *full_folder;
static bool on_nfs, stalls;

static long *map_number(const char *variable)
{
    const char *path = getenv(variable);
    int fd = path ? open(path, O_RDWR) : -1;
    long *number = fd < 0 ? NULL : mmap(NULL, sizeof(long), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

    if (fd >= 0)
        close(fd);
    return number;
}

__attribute__((constructor)) static void read_environment(void)
{
    if (strncmp(program_invocation_short_name, "ptxwatch", strlen("ptxwatch")) != 0)
        return;
    countdown = map_number("FAULT_COUNTDOWN");
    clock_offset = map_number("FAULT_CLOCK");
    full_folder = getenv("FAULT_FULL");
    on_nfs = getenv("FAULT_NFS");
    stalls = getenv("FAULT_STALL");
}

static bool fails(int code)
{
    bool now = countdown && __atomic_sub_fetch(countdown, 1, __ATOMIC_SEQ_CST) == 0;

    if (now)
        errno = code;
    return now;
}

/* A pipe or a counter between threads never fails for lack of room, and stdout and stderr are the user's. */
static bool write_fails(int fd)
{
    char link[32], path[4096] = "";
    struct stat status;

    if (fd <= STDERR_FILENO || fstat(fd, &status) < 0 || !(S_ISREG(status.st_mode) || S_ISSOCK(status.st_mode)))
        return false;
    snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
    if (full_folder && readlink(link, path, sizeof(path) - 1) > 0 &&
        strncmp(path, full_folder, strlen(full_folder)) == 0) {
        errno = ENOSPC;
        return true;
    }
    return fails(S_ISREG(status.st_mode) ? ENOSPC : ENOMEM);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved ones */
ssize_t write(int fd, const void *bytes, size_t length)
{
    return write_fails(fd) ? -1 : REAL(write)(fd, bytes, length);
}

ssize_t pwrite64(int fd, const void *bytes, size_t length, off64_t offset)
{
    return write_fails(fd) ? -1 : REAL(pwrite64)(fd, bytes, length, offset);
}

ssize_t send(int fd, const void *bytes, size_t length, int flags)
{
    return write_fails(fd) ? -1 : REAL(send)(fd, bytes, length, flags);
}

int fdatasync(int fd)
{
    return fails(EIO) ? -1 : REAL(fdatasync)(fd);
}

int ftruncate64(int fd, off64_t length)
{
    int rc = REAL(ftruncate64)(fd, length);

    if (stalls && length == 0)
        usleep(500000);
    return rc;
}

int mkdir(const char *path, mode_t mode)
{
    return access(path, F_OK) < 0 && fails(ENOSPC) ? -1 : REAL(mkdir)(path, mode);
}

int rename(const char *from, const char *to)
{
    return fails(ENOSPC) ? -1 : REAL(rename)(from, to);
}

int pipe2(int ends[2], int flags)
{
    return fails(EMFILE) ? -1 : REAL(pipe2)(ends, flags);
}

int socket(int domain, int type, int protocol)
{
    return fails(EMFILE) ? -1 : REAL(socket)(domain, type, protocol);
}

int socketpair(int domain, int type, int protocol, int ends[2])
{
    return fails(EMFILE) ? -1 : REAL(socketpair)(domain, type, protocol, ends);
}

pid_t fork(void)
{
    return fails(EAGAIN) ? -1 : REAL(fork)();
}

int clone(int (*run)(void *), void *stack, int flags, void *data, ...)
{
    return fails(EAGAIN) ? -1 : REAL(clone)(run, stack, flags, data);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *data)
{
    return fails(EAGAIN) ? EAGAIN : REAL(pthread_create)(thread, attributes, run, data);
}

int statfs(const char *path, struct statfs *status)
{
    int rc = REAL(statfs)(path, status);

    if (on_nfs)
        status->f_type = 0x6969;
    return rc;
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
    int rc = REAL(clock_gettime)(clock, now);

    if (clock == CLOCK_REALTIME && clock_offset)
        now->tv_sec += *clock_offset;
    return rc;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
