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

static CUcontext context;
static CUfunction function;
static CUresult launch_result;
static atomic_bool is_settling, wants_after;
static bool has_given_up;

static void reply(CUresult result, const void *bytes, size_t length)
{
    wire_send(WIRE_REPLY, result, bytes, result == CUDA_SUCCESS ? length : 0);
}

/* Returns false when it took so long that the launching thread has answered instead, and gone on. */
static bool reply_settled(void)
{
    is_settling = true;
    CUresult result = nvidia.cuCtxSynchronize();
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
    for (unsigned i = 0; i < config->numAttrs; i++) {
        if (config->attrs[i].id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
            memcpy(launch->cluster, &config->attrs[i].value.clusterDim, sizeof(launch->cluster));
        else if (config->attrs[i].id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
            launch->is_cooperative = config->attrs[i].value.cooperative != 0;
    }
    nvidia.cuFuncGetAttribute(&launch->registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function);
    nvidia.cuFuncGetAttribute(&launch->carveout, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, function);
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

/* Before the launch it is given the call, and after it NULL. */
static void *converse(void *call)
{
    nvidia.cuCtxSetCurrent(context);
    if (!call)
        wire_send(WIRE_AFTER, launch_result, NULL, 0);
    wants_after = (!call || announce(call)) && serve();
    if (!call)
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
static bool converse_on_own_thread(const struct call *call)
{
    sigset_t all, usual;
    pthread_t thread;

    wants_after = false;
    if (has_given_up)
        return false;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    int failure = pthread_create(&thread, NULL, converse, (void *)call);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    if (!failure)
        wait_for(thread);
    return wants_after;
}

bool pause_before(const struct call *call)
{
    context = call->context;
    if (!converse_on_own_thread(call))
        return false;
    times_single_out(call->id);
    return true;
}

void pause_after(CUresult result)
{
    launch_result = result;
    converse_on_own_thread(NULL);
}
