#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PARENT_FIELD = 4, START_FIELD = 22, SIZE_FIELD = 23, CODE_FIELD = 26 }; /* as numbered in proc(5) */

bool process_read_status(pid_t pid, struct process_status *status)
{
    char path[32], line[1024];

    snprintf(path, sizeof(path), "/proc/%d/stat", pid);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t length = read(fd, line, sizeof(line) - 1);
    close(fd);
    line[length > 0 ? length : 0] = '\0';
    char *name = strchr(line, '('), *at = strrchr(line, ')');
    if (!name || !at || strlen(at) < 4)
        return false;
    snprintf(status->name, sizeof(status->name), "%.*s", (int)(at - name - 1), name + 1);
    status->is_stopped = at[2] == 'T';
    status->is_busy = at[2] == 'R' || at[2] == 'D';
    unsigned long long fields[CODE_FIELD + 1];
    at += 3;
    for (int field = PARENT_FIELD; field <= CODE_FIELD; field++)
        fields[field] = strtoull(at, &at, 10);
    status->parent = (pid_t)fields[PARENT_FIELD];
    status->start_ticks = fields[START_FIELD];
    status->is_loading = fields[SIZE_FIELD] && !fields[CODE_FIELD];
    return true;
}

struct capture capture_start(char *const *argv, unsigned seconds)
{
    int fd = memfd_create("capture", MFD_CLOEXEC);
    pid_t pid = fd < 0 ? -1 : fork();

    if (pid == 0) {
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        dup2(fd, STDOUT_FILENO);
        dup2(fd, STDERR_FILENO);
        signal(SIGALRM, SIG_DFL);
        alarm(seconds); /* It outlasts exec. */
        execvp(argv[0], argv);
        _exit(127);
    }
    if (pid < 0 && fd >= 0)
        close(fd);
    return (struct capture){pid < 0 ? 0 : pid, fd};
}

bool capture_finish(struct capture *capture, struct text *output)
{
    char chunk[4096];
    int status = -1;
    ssize_t got;

    if (!capture->pid)
        return false;
    while (waitpid(capture->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    for (off_t offset = 0; (got = pread(capture->fd, chunk, sizeof(chunk), offset)) > 0; offset += got)
        text_add(output, chunk, (size_t)got);
    close(capture->fd);
    capture->pid = 0;
    return status == 0;
}

bool capture_run(char *const *argv, unsigned seconds, struct text *output)
{
    struct capture capture = capture_start(argv, seconds);

    return capture_finish(&capture, output);
}
