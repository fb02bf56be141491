#include "nvidia.h"

#include "wire.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

struct nvidia nvidia;

struct symbol {
    const char *name;
    void **slot;
};

#define SYMBOL(name) {#name, (void **)&nvidia.name},
static const struct symbol driver_symbols[] = {DRIVER_FUNCTIONS(SYMBOL){0}};
static const struct symbol cupti_symbols[] = {CUPTI_FUNCTIONS(SYMBOL){0}};

static bool load(const char *file, int flags, const struct symbol *symbols)
{
    void *library = dlopen(file, RTLD_LAZY | flags);

    for (; library && symbols->name; symbols++) {
        *symbols->slot = dlsym(library, symbols->name);
        if (!*symbols->slot)
            return false;
    }
    return library != NULL;
}

/* A copy that the program has loaded comes first. One that is newer than the driver refuses, so the next is tried.
 */
static bool subscribe_to_any(const char *files, CUpti_CallbackFunc callback, CUpti_SubscriberHandle *subscriber)
{
    CUptiResult result = CUPTI_SUCCESS;
    const char *reason = "an unknown error";

    for (int flags = RTLD_NOLOAD, pass = 0; pass < 2; flags = 0, pass++) {
        for (const char *at = files; *at && result != CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;) {
            size_t length = strcspn(at, ":");
            char *file = strndup(at, length);
            bool is_loaded = file && length && load(file, flags, cupti_symbols);

            free(file);
            at += length + (at[length] == ':');
            if (!is_loaded)
                continue;
            result = nvidia.cuptiSubscribe(subscriber, callback, NULL);
            if (result == CUPTI_SUCCESS)
                return true;
            nvidia.cuptiGetResultString(result, &reason);
        }
    }
    if (result == CUPTI_SUCCESS)
        wire_complain("CUPTI wasn't found; it comes with the CUDA Toolkit, and " WIRE_CUPTI_VARIABLE
                      " may name its libcupti.so");
    else if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
        wire_complain("another profiler has CUPTI, which serves one at a time; run the program without it");
    else
        wire_complain("CUPTI doesn't start (%s); set " WIRE_CUPTI_VARIABLE " to a libcupti.so that fits the driver",
                      reason);
    return false;
}

bool nvidia_subscribe(CUpti_CallbackFunc callback, CUpti_SubscriberHandle *subscriber)
{
    const char *files = getenv(WIRE_CUPTI_VARIABLE);

    if (load("libcuda.so.1", 0, driver_symbols))
        return subscribe_to_any(files ? files : "", callback, subscriber);
    wire_complain("the driver is older than CUDA 12.4, and can't describe a kernel's parameters; update it");
    return false;
}
