/* Making the calls that a request stands for, in the caller's own NVRTC or nvJitLink. */
#pragma once

#include "base/mem.h"
#include "protocol/jit_wire.h"

/* Empty when zeroed. It lasts as long as the process. */
struct calls {
    void *library;
    void *link; /* one that isn't complete */
    VEC(struct jit_message) link_requests;
    int pch_resets; /* see JIT_PCH_HEAP */
};

/* Loads the request's library, the first time. False, with the reason in dlerror, if that fails. */
bool calls_load(struct calls *calls, const char *path);
/* As major * 100 + minor. */
int calls_nvrtc_release(const struct calls *calls);
/* Appends the reply. Meanwhile the process goes by the name of the stage that it is in. */
void calls_perform(struct calls *calls, const struct jit_message *request, struct jit_message *reply);
