/* One kernel set up on the GPU with its buffers. Device memory lives until the process ends. */
#pragma once

#include "device/driver.h"
#include "device/launch.h"

struct device_buffer {
    CUdeviceptr address;
    char *output; /* on the host, after the first launch */
    bool written;
};

/* Memory that the kernel writes, and a copy of what it held before. */
struct spare {
    CUdeviceptr address, copy;
    size_t bytes;
};

/* Borrows the GPU, the launch and the kernel. */
struct bench {
    const struct gpu *gpu;
    struct launch *launch;
    const struct kernel *kernel;
    CUmodule module;
    CUfunction function;
    struct device_buffer *buffers; /* one for each of the launch's */
    void **parameters;
    VEC(struct spare) spares;
};

/* Checks the launch against what the GPU and the kernel allow, and asks for what it needs. */
int bench_allow_shape(const struct bench *bench, struct error *err);
/* Uploads the inputs, and does the same. */
int bench_set_up(struct bench *bench, struct error *err);
/* Queues the launch, or the return of every written buffer to its input. */
int bench_launch(const struct bench *bench, struct error *err);
int bench_restore(const struct bench *bench, struct error *err);
int bench_wait(const struct bench *bench, struct error *err);
/* Launches once and fetches the outputs. Fails if the kernel wrote outside a buffer. */
int bench_first_launch(struct bench *bench, struct error *err);
/* Launches a few times more, and appends the names of the buffers that came out differently. */
int bench_find_races(const struct bench *bench, json_t *names, struct error *err);
void bench_fini(struct bench *bench);
