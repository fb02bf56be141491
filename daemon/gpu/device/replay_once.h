/* Replaying one captured launch, in a runner's process. */
#pragma once

#include "device/captured.h"
#include "device/driver.h"
#include "device/launch.h"
#include "device/run.h"
#include "device/runner.h"
#include "nvcc/images.h"

/* Borrows the plan. Owns the rest, but for what only the child fills in. */
struct replay {
    const struct run_plan *plan;
    struct launch options;
    struct captured captured;
    image_list images; /* of the plan's file */

    struct gpu gpu;
    kernel_list kernels;
    bool is_prepared;
};

/*
 * Takes a `struct replay` and {"index", "captured_code", "flat", "dump"}. Gives the answer of `run` with "verify",
 * where "wrong" only means that the outputs aren't the captured ones; or {"absent", "reason"} when the file lacks
 * the kernel. A fault is RPC_KERNEL_FAILED.
 */
runner_service replay_once;
