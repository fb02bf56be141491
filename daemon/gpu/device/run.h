/* Running one kernel of a file, in a child process, so that a fault or a hang costs nothing else. */
#pragma once

#include "nvcc/images.h"

struct bench;

struct run_plan {
    const char *file;     /* NULL only looks for a GPU, unless the launch is captured and so has code */
    const json_t *launch; /* see launch.h; may be NULL */
    const char *dump;     /* a folder for the outputs, or NULL */
    double time_s;        /* the limit, from when the GPU is ours; 0 for the default */
    const char *lock;     /* the file whose lock is the right to the GPU, or NULL */
    int cancel_fd;        /* readable means cancel */
    /* Gives the launch that this kernel last ran with, or NULL. May be NULL. Called in the child. */
    json_t *(*recall)(const char *symbol);
};

/*
 * Gives the answer of `run`, or NULL with RPC_NO_GPU, RPC_KERNEL_FAILED, or -EINVAL for bad input. It forks, so the
 * caller must have no other thread.
 */
json_t *run_kernel(const struct run_plan *plan, struct error *err);

/* Appends the file's images, and its kernels if they can all be known without a GPU. */
int run_read_code(const char *file, image_list *images, kernel_list *kernels, struct error *err);
/* The part of the answer that says what ran where. */
json_t *run_describe(const struct bench *bench, const struct run_plan *plan, const char *arguments_from);
