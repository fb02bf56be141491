/*
 * The library that `ptxwatch capture` has the driver load into a program. It tells the recorder what is allocated
 * and loaded, and pauses at one launch of each kernel. The recorder decides everything else.
 */
#include "pause.h"
#include "tally.h"
#include "times.h"
#include "wire.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define ID(name) CUPTI_DRIVER_TRACE_CBID_##name
#define PARAMS(name) ((const name##_params *)data->functionParams)

/* CUPTI's numbers for calls that older toolkits don't name, from cupti_driver_cbid.h of CUDA 13.5. */
enum {
    BEGIN_CAPTURE_TO_GRAPH = 720,
    BEGIN_CAPTURE_TO_GRAPH_PTSZ = 721,
    BEGIN_CAPTURE_TO_CIG = 783,
    BEGIN_CAPTURE_TO_CIG_PTSZ = 814,
    END_CAPTURE_TO_CIG = 815,
    END_CAPTURE_TO_CIG_PTSZ = 816,
    BEGIN_RECAPTURE_TO_GRAPH = 846,
    BEGIN_RECAPTURE_TO_GRAPH_PTSZ = 847,
};

/* Held from before a captured launch until after it, so that other threads' launches wait. */
static pthread_mutex_t launching = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool is_paused_here;
static struct tally by_handle;
static atomic_bool handles_are_stale;
static uint64_t launches_to_skip;
static bool wants_only_names;
/* Streams that are being recorded into a graph. Waiting for the GPU meanwhile would spoil it. */
static int open_graphs;

static struct call read_call(CUpti_CallbackId id, const CUpti_CallbackData *data)
{
    struct call call = {.context = data->context, .id = data->correlationId};
    const cuLaunchCooperativeKernel_params *common =
        data->functionParams; /* cuLaunchKernel has the same first fields. */

    if (id == ID(cuLaunchKernelEx) || id == ID(cuLaunchKernelEx_ptsz)) {
        const cuLaunchKernelEx_params *given = data->functionParams;

        if (!given->config)
            return call;
        call.handle = given->f;
        call.config = *given->config;
        call.parameters = given->kernelParams;
        call.extra = given->extra;
        return call;
    }
    call.handle = common->f;
    call.config = (CUlaunchConfig){common->gridDimX,       common->gridDimY,  common->gridDimZ,
                                   common->blockDimX,      common->blockDimY, common->blockDimZ,
                                   common->sharedMemBytes, common->hStream,   .attrs = NULL};
    call.parameters = common->kernelParams;
    call.is_cooperative = id != ID(cuLaunchKernel) && id != ID(cuLaunchKernel_ptsz);
    call.extra = call.is_cooperative ? NULL : PARAMS(cuLaunchKernel)->extra;
    return call;
}

static CUresult result_of(const CUpti_CallbackData *data)
{
    return *(const CUresult *)data->functionReturnValue;
}

/* The caller holds `launching`. */
static struct tally_entry *enter_kernel(CUfunction handle)
{
    if (handles_are_stale && atomic_exchange(&handles_are_stale, false))
        tally_clear(&by_handle);
    return handle ? tally_enter(&by_handle, (uintptr_t)handle) : NULL;
}

/* Times are reported at exit, which a killed process never reaches, and nor does a worker of Python's. */
static void name_at_first_launch(CUfunction handle, const char *symbol)
{
    pthread_mutex_lock(&launching);
    struct tally_entry *kernel = enter_kernel(handle);
    if (kernel && symbol && !kernel->launches++)
        wire_send_parts(WIRE_KERNEL_TIME, 0, &(struct wire_kernel_time){0}, sizeof(struct wire_kernel_time), symbol,
                        strlen(symbol));
    pthread_mutex_unlock(&launching);
}

static void on_launch(CUpti_CallbackId id, const CUpti_CallbackData *data)
{
    if (data->callbackSite == CUPTI_API_ENTER && wants_only_names) {
        name_at_first_launch(read_call(id, data).handle, data->symbolName);
    } else if (data->callbackSite == CUPTI_API_ENTER && !is_paused_here) {
        struct call call = read_call(id, data);

        pthread_mutex_lock(&launching);
        struct tally_entry *kernel = open_graphs ? NULL : enter_kernel(call.handle);
        enum pause_result result =
            kernel && kernel->launches == launches_to_skip ? pause_before(&call) : PAUSE_OVER;
        if (kernel && result != PAUSE_IN_GRAPH)
            kernel->launches++;
        is_paused_here = result == PAUSE_WANTS_AFTER;
        if (!is_paused_here)
            pthread_mutex_unlock(&launching);
    } else if (data->callbackSite == CUPTI_API_EXIT && is_paused_here) {
        pause_after(result_of(data));
        is_paused_here = false;
        pthread_mutex_unlock(&launching);
    }
}

static void count_graphs(int change)
{
    pthread_mutex_lock(&launching);
    open_graphs += open_graphs + change >= 0 ? change : 0;
    pthread_mutex_unlock(&launching);
}

static void on_graph_begun(CUpti_CallbackId id, const CUpti_CallbackData *data)
{
    (void)id;
    if (data->callbackSite == CUPTI_API_ENTER)
        count_graphs(1);
    else if (result_of(data) != CUDA_SUCCESS)
        count_graphs(-1);
}

static void on_graph_ended(CUpti_CallbackId id, const CUpti_CallbackData *data)
{
    (void)id;
    if (data->callbackSite == CUPTI_API_EXIT && result_of(data) != CUDA_ERROR_ILLEGAL_STATE)
        count_graphs(-1);
}

static void note(enum wire_kind event, enum wire_object_kind kind, uint64_t address, uint64_t bytes)
{
    wire_send(event, address, &(struct wire_object){kind, bytes}, sizeof(struct wire_object));
}

static void on_created(CUpti_CallbackId id, const CUpti_CallbackData *data)
{
    if (data->callbackSite != CUPTI_API_EXIT || result_of(data) != CUDA_SUCCESS)
        return;
    if (id == ID(cuMemAllocPitch_v2))
        note(WIRE_CREATED, WIRE_DEVICE_MEMORY, *PARAMS(cuMemAllocPitch_v2)->dptr,
             *PARAMS(cuMemAllocPitch_v2)->pPitch * PARAMS(cuMemAllocPitch_v2)->Height);
    else if (id == ID(cuMemMap))
        note(WIRE_CREATED, WIRE_MAPPED_MEMORY, PARAMS(cuMemMap)->ptr, PARAMS(cuMemMap)->size);
    else if (id == ID(cuMemHostAlloc) || id == ID(cuMemAllocHost_v2))
        note(WIRE_CREATED, WIRE_HOST_MEMORY, (uintptr_t)*PARAMS(cuMemAllocHost_v2)->pp,
             PARAMS(cuMemAllocHost_v2)->bytesize);
    else if (id == ID(cuMemHostRegister_v2))
        note(WIRE_CREATED, WIRE_HOST_MEMORY, (uintptr_t)PARAMS(cuMemHostRegister_v2)->p,
             PARAMS(cuMemHostRegister_v2)->bytesize);
    else if (id == ID(cuTexObjectCreate))
        note(WIRE_CREATED, WIRE_TEXTURE_OBJECT, *PARAMS(cuTexObjectCreate)->pTexObject, 0);
    else if (id == ID(cuSurfObjectCreate))
        note(WIRE_CREATED, WIRE_SURFACE, *PARAMS(cuSurfObjectCreate)->pSurfObject, 0);
    else /* The other ways to allocate begin with the same two parameters. */
        note(WIRE_CREATED, WIRE_DEVICE_MEMORY, *PARAMS(cuMemAlloc_v2)->dptr, PARAMS(cuMemAlloc_v2)->bytesize);
}

/* Before the call, since after it another thread may get the same address. Each call has the object as its first
 * parameter. */
static void on_destroyed(CUpti_CallbackId id, const CUpti_CallbackData *data)
{
    if (data->callbackSite == CUPTI_API_ENTER)
        note(WIRE_DESTROYED,
             id == ID(cuTexObjectDestroy)    ? WIRE_TEXTURE_OBJECT
             : id == ID(cuSurfObjectDestroy) ? WIRE_SURFACE
                                             : WIRE_DEVICE_MEMORY,
             PARAMS(cuMemFree_v2)->dptr, id == ID(cuMemUnmap) ? PARAMS(cuMemUnmap)->size : 0);
}

static const struct {
    void (*handle)(CUpti_CallbackId id, const CUpti_CallbackData *data);
    CUpti_CallbackId ids[16]; /* up to a zero */
} handlers[] = {
    {on_launch,
     {ID(cuLaunchKernel), ID(cuLaunchKernel_ptsz), ID(cuLaunchKernelEx), ID(cuLaunchKernelEx_ptsz),
      ID(cuLaunchCooperativeKernel), ID(cuLaunchCooperativeKernel_ptsz)}},
    {on_created,
     {ID(cuMemAlloc_v2), ID(cuMemAllocPitch_v2), ID(cuMemAllocManaged), ID(cuMemAllocAsync),
      ID(cuMemAllocAsync_ptsz), ID(cuMemAllocFromPoolAsync), ID(cuMemAllocFromPoolAsync_ptsz), ID(cuMemMap),
      ID(cuMemHostAlloc), ID(cuMemAllocHost_v2), ID(cuMemHostRegister_v2), ID(cuTexObjectCreate),
      ID(cuSurfObjectCreate)}},
    {on_destroyed,
     {ID(cuMemFree_v2), ID(cuMemFreeAsync), ID(cuMemFreeAsync_ptsz), ID(cuMemUnmap), ID(cuMemFreeHost),
      ID(cuMemHostUnregister), ID(cuTexObjectDestroy), ID(cuSurfObjectDestroy)}},
    {on_graph_begun,
     {ID(cuStreamBeginCapture), ID(cuStreamBeginCapture_ptsz), ID(cuStreamBeginCapture_v2),
      ID(cuStreamBeginCapture_v2_ptsz), BEGIN_CAPTURE_TO_GRAPH, BEGIN_CAPTURE_TO_GRAPH_PTSZ, BEGIN_CAPTURE_TO_CIG,
      BEGIN_CAPTURE_TO_CIG_PTSZ, BEGIN_RECAPTURE_TO_GRAPH, BEGIN_RECAPTURE_TO_GRAPH_PTSZ}},
    {on_graph_ended,
     {ID(cuStreamEndCapture), ID(cuStreamEndCapture_ptsz), END_CAPTURE_TO_CIG, END_CAPTURE_TO_CIG_PTSZ}},
};

static void on_module(CUpti_CallbackId id, const CUpti_ResourceData *data)
{
    const CUpti_ModuleResourceData *module = data->resourceDescriptor;

    if (id == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING)
        handles_are_stale = true; /* Another kernel may get a handle that we have seen. */
    else if (module && module->pCubin && !wants_only_names)
        wire_send(WIRE_CODE, 0, module->pCubin, module->cubinSize);
}

static void on_call(CUpti_CallbackId id, const CUpti_CallbackData *data)
{
    for (size_t i = 0; i < sizeof(handlers) / sizeof(*handlers); i++) {
        for (const CUpti_CallbackId *handled = handlers[i].ids; *handled; handled++) {
            if (*handled == id) {
                handlers[i].handle(id, data);
                return;
            }
        }
    }
}

static void on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    int programs_errno = errno;

    (void)unused;
    if (!wire_is_open() && !is_paused_here)
        return;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE)
        on_module(id, data);
    else
        on_call(id, data);
    errno = programs_errno;
}

/* The driver calls this from cuInit, in the library that CUDA_INJECTION64_PATH names. */
__attribute__((visibility("default"))) int InitializeInjection(void);

int InitializeInjection(void)
{
    static atomic_flag has_run = ATOMIC_FLAG_INIT;
    const char *skip = getenv(WIRE_SKIP_VARIABLE), *names = getenv(WIRE_NAMES_VARIABLE);
    CUpti_SubscriberHandle subscriber;

    if (atomic_flag_test_and_set(&has_run) || !wire_open() || !nvidia_subscribe(on_callback, &subscriber))
        return 1;
    launches_to_skip = skip ? strtoull(skip, NULL, 10) : 0;
    wants_only_names = names && names[0] == '1';
    for (size_t i = 0; i < sizeof(handlers) / sizeof(*handlers); i++)
        for (const CUpti_CallbackId *id = handlers[i].ids; *id; id++)
            nvidia.cuptiEnableCallback(!wants_only_names || handlers[i].handle == on_launch, subscriber,
                                       CUPTI_CB_DOMAIN_DRIVER_API, *id);
    nvidia.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED);
    nvidia.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING);
    times_start();
    return 1;
}
