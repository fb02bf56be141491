/* Holding the program at one launch, while the recorder reads what it needs. One thread at a time may use these. */
#pragma once

#include "nvidia.h"

/* A launch, whichever of the driver's calls made it. All of it is borrowed from that call. */
struct call {
    CUcontext context; /* the current one of the calling thread, or NULL */
    uint32_t id;
    CUfunction handle; /* or a CUkernel */
    CUlaunchConfig config;
    bool is_cooperative;
    void **parameters, **extra;
};

enum pause_result {
    PAUSE_OVER,        /* the recorder wants no more of this launch */
    PAUSE_WANTS_AFTER, /* pause_after must follow the launch */
    PAUSE_IN_GRAPH,    /* nothing was done, since the launch only adds to a graph */
};

enum pause_result pause_before(const struct call *call);
void pause_after(CUresult result);
