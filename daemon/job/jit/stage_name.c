#include "jit/stage_name.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/*
 * NVRTC has no way to ask for its stage: its flow callback must not call it. But its ptxas, and nothing before
 * that, reads this variable once it has parsed the PTX (CUDA 13.0). With a release that doesn't, a compile is one
 * stage.
 */
#define READ_BY_PTXAS "DUMP_KNOBS_TO_FILE"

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

/* It takes the place of glibc's, for the libraries that we load too. */
char *getenv(const char *name)
{
    if (awaits_ptxas && strcmp(name, READ_BY_PTXAS) == 0)
        stage_name_set("ptxas");
    return secure_getenv(name);
}
