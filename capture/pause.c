#include "pause.h"

#include "times.h"
#include "wire.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* A kernel may wait for one that the program has yet to launch, and then the GPU never settles. */
enum { MOST_SETTLING_S = 30, MOST_PARAMETERS = 8192 };
/* CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, which older toolkits don't name. */
enum { LAUNCH_ATTRIBUTE_CARVEOUT = 14 };

static CUcontext launch_context, callers_context;
static CUfunction function;
static CUresult launch_result;
static atomic_bool is_settling;
static _Atomic enum pause_result outcome;
static bool has_given_up;

static void reply(CUresult result, const void *bytes, size_t length)
{
    wire_send(WIRE_REPLY, result, bytes, result == CUDA_SUCCESS ? length : 0);
}

/* Work in the caller's context may write the same memory, as when the launch goes to one of its green contexts. */
static CUresult synchronize(void)
{
    if (callers_context && callers_context != launch_context) {
        nvidia.cuCtxSetCurrent(callers_context);
        nvidia.cuCtxSynchronize();
        nvidia.cuCtxSetCurrent(launch_context);
    }
    return nvidia.cuCtxSynchronize();
}

/* Returns false when it took so long that the launching thread has answered instead, and gone on. */
static bool reply_settled(void)
{
    is_settling = true;
    CUresult result = synchronize();
    if (!atomic_exchange(&is_settling, false))
        return false;
    reply(result, NULL, 0);
    return true;
}

static void reply_memory(uint64_t address, size_t length)
{
    void *bytes = malloc(length);

    reply(bytes ? nvidia.cuMemcpyDtoH_v2(bytes, address, length) : CUDA_ERROR_OUT_OF_MEMORY, bytes, length);
    free(bytes);
}

/* Of the variable with this name, or without one, of the allocation that holds the address. */
static void reply_range(const char *name, uint64_t inside)
{
    CUdeviceptr address = 0;
    CUmodule module;
    size_t bytes = 0;
    CUresult result =
        name ? nvidia.cuFuncGetModule(&module, function) : nvidia.cuMemGetAddressRange_v2(&address, &bytes, inside);

    if (name && result == CUDA_SUCCESS)
        result = nvidia.cuModuleGetGlobal_v2(&address, &bytes, module, name);
    reply(result, &(struct wire_range){address, bytes}, sizeof(struct wire_range));
}

static CUresult describe_texture(CUtexObject handle, struct wire_texture *texture)
{
    memset(texture, 0, sizeof(*texture));
    CUresult result = nvidia.cuTexObjectGetResourceDesc(&texture->resource, handle);
    if (result == CUDA_SUCCESS)
        result = nvidia.cuTexObjectGetTextureDesc(&texture->sampling, handle);
    if (result == CUDA_SUCCESS && texture->resource.resType == CU_RESOURCE_TYPE_ARRAY)
        result = nvidia.cuArray3DGetDescriptor_v2(&texture->array, texture->resource.res.array.hArray);
    return result;
}

static void reply_texels(CUtexObject handle, size_t row_bytes)
{
    struct wire_texture texture;
    CUresult result = describe_texture(handle, &texture);
    CUDA_MEMCPY3D copy = {.srcMemoryType = CU_MEMORYTYPE_ARRAY,
                          .srcArray = texture.resource.res.array.hArray,
                          .dstMemoryType = CU_MEMORYTYPE_HOST,
                          .dstPitch = row_bytes,
                          .WidthInBytes = row_bytes,
                          .Height = texture.array.Height ? texture.array.Height : 1,
                          .Depth = texture.array.Depth ? texture.array.Depth : 1};

    copy.dstHeight = copy.Height;
    copy.dstHost = malloc(row_bytes * copy.Height * copy.Depth);
    if (result == CUDA_SUCCESS)
        result = copy.dstHost ? nvidia.cuMemcpy3D_v2(&copy) : CUDA_ERROR_OUT_OF_MEMORY;
    reply(result, copy.dstHost, row_bytes * copy.Height * copy.Depth);
    free(copy.dstHost);
}

/* Returns the value of WIRE_RESUME. */
static bool serve(void)
{
    struct wire_header request;
    struct wire_texture texture;
    bool is_awaited = true;

    for (uint64_t *bytes; is_awaited && (bytes = wire_receive(&request));) {
        if (request.kind == WIRE_SETTLE)
            is_awaited = reply_settled();
        else if (request.kind == WIRE_READ)
            reply_memory(request.value, *bytes);
        else if (request.kind == WIRE_RANGE || request.kind == WIRE_VARIABLE)
            reply_range(request.kind == WIRE_VARIABLE ? (const char *)bytes : NULL, request.value);
        else if (request.kind == WIRE_TEXTURE)
            reply(describe_texture(request.value, &texture), &texture, sizeof(texture));
        else if (request.kind == WIRE_TEXELS)
            reply_texels(request.value, *bytes);
        free(bytes);
        if (request.kind == WIRE_RESUME)
            return request.value;
    }
    return false;
}

static void describe_shape(const struct call *call, struct wire_launch *launch)
{
    const CUlaunchConfig *config = &call->config;
    int major = 0, minor = 0;
    CUdevice device = 0;

    *launch = (struct wire_launch){.grid = {config->gridDimX, config->gridDimY, config->gridDimZ},
                                   .block = {config->blockDimX, config->blockDimY, config->blockDimZ},
                                   .shared_bytes = config->sharedMemBytes,
                                   .is_cooperative = call->is_cooperative,
                                   .carveout = -1};
    nvidia.cuFuncGetAttribute(&launch->registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function);
    nvidia.cuFuncGetAttribute(&launch->carveout, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, function);
    for (int axis = 0; axis < 3; axis++)
        nvidia.cuFuncGetAttribute(&launch->function_cluster[axis], CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH + axis,
                                  function);
    for (unsigned i = 0; i < config->numAttrs; i++) {
        if (config->attrs[i].id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
            memcpy(launch->cluster, &config->attrs[i].value.clusterDim, sizeof(launch->cluster));
        else if (config->attrs[i].id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
            launch->is_cooperative = config->attrs[i].value.cooperative != 0;
        else if ((int)config->attrs[i].id == LAUNCH_ATTRIBUTE_CARVEOUT)
            memcpy(&launch->carveout, &config->attrs[i].value, sizeof(launch->carveout));
    }
    nvidia.cuCtxGetDevice(&device);
    nvidia.cuDeviceGetName(launch->device, sizeof(launch->device) - 1, device);
    nvidia.cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
    nvidia.cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
    launch->arch = (uint32_t)(10 * major + minor);
}

/* A caller may give all parameters in one buffer, laid out as the kernel has them, and without its last padding. */
static bool copy_parameter(const struct call *call, size_t index, size_t offset, size_t bytes, char *to)
{
    const char *buffer = NULL;
    size_t length = 0;

    for (void **extra = call->extra; extra && *extra != CU_LAUNCH_PARAM_END; extra += 2) {
        if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER) /* NOLINT(performance-no-int-to-ptr) */
            buffer = extra[1];
        else if (*extra == CU_LAUNCH_PARAM_BUFFER_SIZE) /* NOLINT(performance-no-int-to-ptr) */
            length = *(size_t *)extra[1];
    }
    memset(to, 0, bytes);
    if (call->parameters && call->parameters[index])
        memcpy(to, call->parameters[index], bytes);
    else if (buffer && offset < length)
        memcpy(to, buffer + offset, length - offset < bytes ? length - offset : bytes);
    else
        return false;
    return true;
}

static bool announce(const struct call *call)
{
    static struct {
        struct wire_launch launch;
        uint32_t rest[MOST_PARAMETERS + WIRE_MOST_PARAMETER_BYTES / sizeof(uint32_t)];
    } message;
    static char values[WIRE_MOST_PARAMETER_BYTES];
    size_t offset, bytes, used = 0, count = 0;
    const char *symbol;

    /* The runtime launches a CUkernel, which has a function in each context. Asking for that loads its module. */
    bool is_kernel = nvidia.cuFuncGetParamInfo(call->handle, 0, &offset, &bytes) != CUDA_SUCCESS &&
                     nvidia.cuKernelGetFunction(&function, (CUkernel)call->handle) == CUDA_SUCCESS;
    if (!is_kernel)
        function = call->handle;
    if (nvidia.cuFuncGetName(&symbol, function) != CUDA_SUCCESS)
        return false;
    describe_shape(call, &message.launch);
    for (; (is_kernel ? nvidia.cuKernelGetParamInfo((CUkernel)call->handle, count, &offset, &bytes)
                      : nvidia.cuFuncGetParamInfo(function, count, &offset, &bytes)) == CUDA_SUCCESS;
         count++) {
        if (count == MOST_PARAMETERS || bytes > sizeof(values) - used ||
            !copy_parameter(call, count, offset, bytes, values + used))
            return false;
        message.rest[count] = (uint32_t)bytes;
        used += bytes;
    }
    message.launch.parameter_count = (uint32_t)count;
    memcpy(message.rest + count, values, used);
    wire_send_parts(WIRE_BEFORE, call->id, &message, sizeof(message.launch) + count * sizeof(uint32_t) + used,
                    symbol, strlen(symbol));
    return true;
}

static void *converse_before(void *argument)
{
    const struct call *call = argument;
    CUstream stream = call->config.hStream;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    bool is_default_stream = !stream || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;

    /* A kernel runs in its stream's context, whichever is current. */
    launch_context = callers_context = call->context;
    if (!is_default_stream && nvidia.cuStreamGetCtx(stream, &launch_context) != CUDA_SUCCESS)
        return NULL;
    nvidia.cuCtxSetCurrent(launch_context);
    /* A driver that is newer than CUPTI may begin a graph with a call that CUPTI doesn't report. */
    if (!is_default_stream)
        nvidia.cuStreamIsCapturing(stream, &status);
    if (status != CU_STREAM_CAPTURE_STATUS_NONE)
        outcome = PAUSE_IN_GRAPH;
    else if (announce(call) && serve())
        outcome = PAUSE_WANTS_AFTER;
    return NULL;
}

static void *converse_after(void *unused)
{
    (void)unused;
    nvidia.cuCtxSetCurrent(launch_context);
    wire_send(WIRE_AFTER, launch_result, NULL, 0);
    serve();
    times_report_finished();
    return NULL;
}

static void wait_for(pthread_t thread)
{
    struct timespec until;

    for (int settling_s = 0;; settling_s = is_settling ? settling_s + 1 : 0) {
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_sec++;
        if (pthread_timedjoin_np(thread, NULL, &until) != ETIMEDOUT)
            return;
        if (settling_s >= MOST_SETTLING_S && atomic_exchange(&is_settling, false)) {
            has_given_up = true;
            wire_complain("the GPU was still busy after %d s, as when kernels wait for each other",
                          MOST_SETTLING_S);
            reply(CUDA_ERROR_TIMEOUT, NULL, 0);
            pthread_detach(thread);
            return;
        }
    }
}

/* CUPTI allows no call of the driver within a callback, so a thread of ours makes them. It takes no signals. */
static void on_own_thread(void *(*converse)(void *), const struct call *call)
{
    sigset_t all, usual;
    pthread_t thread;

    if (has_given_up)
        return;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    int failure = pthread_create(&thread, NULL, converse, (void *)call);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    if (!failure)
        wait_for(thread);
}

enum pause_result pause_before(const struct call *call)
{
    outcome = PAUSE_OVER;
    on_own_thread(converse_before, call);
    if (outcome == PAUSE_WANTS_AFTER)
        times_single_out(call->id);
    return outcome;
}

void pause_after(CUresult result)
{
    launch_result = result;
    on_own_thread(converse_after, NULL);
}
