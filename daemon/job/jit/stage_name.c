/*
 * NVRTC can't be asked for its stage, since its flow callback must not call it. But its ptxas begins with calls of
 * glibc that nothing before it makes, so we define those calls, for the libraries that we load too. With a release
 * that makes neither, a compile is recorded as one stage.
 */
#include "jit/stage_name.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fenv.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static atomic_bool awaits_ptxas;

void stage_name_set(const char *name)
{
    int fd = open("/proc/self/comm", O_WRONLY | O_CLOEXEC);

    awaits_ptxas = strcmp(name, "nvrtc") == 0;
    if (fd >= 0) {
        (void)!write(fd, name, strlen(name));
        close(fd);
    }
}

/* In CUDA 13.0 and 13.5, ptxas first saves the floating-point environment. */
int fegetenv(fenv_t *envp)
{
    int (*real)(fenv_t *) = dlsym(RTLD_NEXT, "fegetenv");

    if (awaits_ptxas)
        stage_name_set("ptxas");
    return real(envp);
}

/* In CUDA 12.9, it reads this variable once it has parsed the PTX. */
char *getenv(const char *name)
{
    if (awaits_ptxas && strcmp(name, "DUMP_KNOBS_TO_FILE") == 0)
        stage_name_set("ptxas");
    return secure_getenv(name);
}
