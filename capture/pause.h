/* Holding the program at one launch, while the recorder reads what it needs. One thread at a time may use these. */
#pragma once

#include "nvidia.h"

/* A launch, whichever of the driver's calls made it. All of it is borrowed from that call. */
struct call {
    CUcontext context;
    uint32_t id;
    CUfunction handle; /* or a CUkernel */
    CUlaunchConfig config;
    bool is_cooperative;
    void **parameters, **extra;
};

/* Returns whether the recorder wants pause_after for this launch. */
bool pause_before(const struct call *call);
void pause_after(CUresult result);
