#include "device/bench.h"

#include "base/units.h"
#include "device/module.h"
#include "protocol/rpc.h"

#include <errno.h>
#include <string.h>

/* Each buffer lies between two guards, which a kernel that stays in bounds leaves alone. */
#define GUARD_BYTES ((size_t)(64 * KIB))
enum { GUARD_VALUE = 0xa5, RACE_LAUNCHES = 3, PORTABLE_CLUSTER_BLOCKS = 8 };

static int check_shape(const struct bench *bench, struct error *err)
{
    const struct gpu *gpu = bench->gpu;
    const struct launch *launch = bench->launch;
    double threads = (double)launch->block[0] * launch->block[1] * launch->block[2];
    int most_threads = driver_function_attribute(gpu, bench->function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    int64_t most_shared = driver_attribute(gpu, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) -
                          driver_function_attribute(gpu, bench->function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);

    if (threads > most_threads)
        return error_set(
            err, RPC_KERNEL_FAILED,
            "a block of %.0f threads is too large: the kernel's registers and bounds allow %d; lower --block",
            threads, most_threads);
    if (launch->shared_bytes > most_shared)
        return error_set(err, RPC_KERNEL_FAILED,
                         "%s of dynamic shared memory is too much: %s has room for %s; lower --shared",
                         units_size(launch->shared_bytes).text, gpu->name, units_size(most_shared).text);
    return driver_check(gpu,
                        gpu->cuFuncSetAttribute(bench->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                                (int)launch->shared_bytes),
                        "reserve the shared memory", err);
}

/* The driver refuses a cluster that later GPUs may not support, unless it is told that this is meant. */
static int allow_large_cluster(const struct bench *bench, struct error *err)
{
    const struct gpu *gpu = bench->gpu;
    const unsigned *cluster = bench->launch->cluster[0] ? bench->launch->cluster : bench->kernel->required_cluster;

    if ((double)cluster[0] * cluster[1] * cluster[2] <= PORTABLE_CLUSTER_BLOCKS)
        return 0;
    return driver_check(
        gpu, gpu->cuFuncSetAttribute(bench->function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1),
        "allow a cluster of over 8 blocks", err);
}

int bench_allow_shape(const struct bench *bench, struct error *err)
{
    return allow_large_cluster(bench, err) < 0 ? err->code : check_shape(bench, err);
}

static int make_texture(const struct gpu *gpu, const struct buffer *buffer, CUdeviceptr address,
                        CUtexObject *texture, struct error *err)
{
    static const CUarray_format formats[][3] = {
        [NUMBER_SIGNED] = {CU_AD_FORMAT_SIGNED_INT8, CU_AD_FORMAT_SIGNED_INT16, CU_AD_FORMAT_SIGNED_INT32},
        [NUMBER_UNSIGNED] = {CU_AD_FORMAT_UNSIGNED_INT8, CU_AD_FORMAT_UNSIGNED_INT16, CU_AD_FORMAT_UNSIGNED_INT32},
        [NUMBER_FLOAT] = {CU_AD_FORMAT_HALF, CU_AD_FORMAT_HALF, CU_AD_FORMAT_FLOAT},
    };
    CUDA_TEXTURE_DESC sampling = {.flags = CU_TRSF_READ_AS_INTEGER};
    CUDA_RESOURCE_DESC resource;

    memset(&resource, 0, sizeof(resource));
    resource.resType = CU_RESOURCE_TYPE_LINEAR;
    resource.res.linear.devPtr = address;
    resource.res.linear.format = formats[buffer->type->class][buffer->type->bytes / 2];
    resource.res.linear.numChannels = 1;
    resource.res.linear.sizeInBytes = buffer_bytes(buffer);
    return driver_check(gpu, gpu->cuTexObjectCreate(texture, &resource, &sampling, NULL), "make a texture", err);
}

static int place_symbol(const struct bench *bench, const struct buffer *buffer, CUdeviceptr *address,
                        struct error *err)
{
    size_t room;

    if (module_find_variable(bench->gpu, bench->module, buffer->name, address, &room, err) < 0)
        return err->code;
    if (buffer_bytes(buffer) > room)
        return error_set(err, -EINVAL, "--symbol: %s holds %zu bytes, and %zu were given", buffer->name, room,
                         buffer_bytes(buffer));
    return 0;
}

static int place_argument(const struct bench *bench, const struct buffer *buffer, CUdeviceptr *address,
                          struct error *err)
{
    const struct gpu *gpu = bench->gpu;
    size_t whole = buffer_bytes(buffer) + 2 * GUARD_BYTES;

    if (driver_check(gpu, gpu->cuMemAlloc_v2(address, whole), "allocate a buffer", err) < 0 ||
        driver_check(gpu, gpu->cuMemsetD8Async(*address, GUARD_VALUE, whole, gpu->stream), "fill a buffer", err) <
            0)
        return err->code;
    *address += GUARD_BYTES;
    CUtexObject handle = *address;
    if (buffer->use == BUFFER_TEXTURE && make_texture(gpu, buffer, *address, &handle, err) < 0)
        return err->code;
    memcpy(bench->launch->parameters.at[buffer->parameter].bytes.data + buffer->offset, &handle, sizeof(handle));
    return 0;
}

int bench_set_up(struct bench *bench, struct error *err)
{
    const struct gpu *gpu = bench->gpu;
    const struct launch *launch = bench->launch;

    bench->buffers = xcalloc(launch->buffers.count, sizeof(*bench->buffers));
    bench->parameters = xcalloc(launch->parameters.count, sizeof(void *));
    for (size_t i = 0; i < launch->parameters.count; i++)
        bench->parameters[i] = launch->parameters.at[i].bytes.data;
    for (size_t i = 0; i < launch->buffers.count; i++) {
        const struct buffer *buffer = &launch->buffers.at[i];
        CUdeviceptr *address = &bench->buffers[i].address;

        if ((buffer->use == BUFFER_SYMBOL ? place_symbol : place_argument)(bench, buffer, address, err) < 0 ||
            driver_check(gpu, gpu->cuMemcpyHtoD_v2(*address, buffer->input, buffer_bytes(buffer)),
                         "upload a buffer", err) < 0)
            return err->code;
    }
    return bench_allow_shape(bench, err);
}

int bench_launch(const struct bench *bench, struct error *err)
{
    const struct launch *launch = bench->launch;
    CUlaunchAttribute attributes[] = {
        {.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
         .value.clusterDim = {launch->cluster[0], launch->cluster[1], launch->cluster[2]}},
        {.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value.cooperative = 1}};
    CUlaunchConfig config = {
        launch->grid[0],
        launch->grid[1],
        launch->grid[2],
        launch->block[0],
        launch->block[1],
        launch->block[2],
        (unsigned)launch->shared_bytes,
        bench->gpu->stream,
        launch->cluster[0] ? attributes : attributes + 1,
        (launch->cluster[0] != 0) + launch->is_cooperative,
    };

    return driver_check(bench->gpu, bench->gpu->cuLaunchKernelEx(&config, bench->function, bench->parameters, NULL),
                        "launch the kernel with this grid, block and cluster", err);
}

int bench_wait(const struct bench *bench, struct error *err)
{
    if (driver_check(bench->gpu, bench->gpu->cuStreamSynchronize(bench->gpu->stream), "finish it", err) < 0)
        return error_wrap(err, "the kernel faulted; check its arguments and the sizes of its buffers");
    return 0;
}

int bench_restore(const struct bench *bench, struct error *err)
{
    const struct gpu *gpu = bench->gpu;

    VEC_EACH (spare, &bench->spares)
        if (driver_check(gpu, gpu->cuMemcpyDtoDAsync_v2(spare->address, spare->copy, spare->bytes, gpu->stream),
                         "restore a buffer", err) < 0)
            return err->code;
    return 0;
}

static int check_guards(const struct gpu *gpu, const struct buffer *buffer, CUdeviceptr address, struct error *err)
{
    static unsigned char guard[GUARD_BYTES];

    for (int after = 1; after >= 0; after--) {
        CUdeviceptr start = after ? address + buffer_bytes(buffer) : address - GUARD_BYTES;

        if (driver_check(gpu, gpu->cuMemcpyDtoH_v2(guard, start, GUARD_BYTES), "read a buffer", err) < 0)
            return err->code;
        for (size_t distance = GUARD_BYTES; distance > 0; distance--)
            if (guard[after ? distance - 1 : GUARD_BYTES - distance] != GUARD_VALUE)
                return error_set(err, RPC_KERNEL_FAILED,
                                 "the kernel wrote out of bounds, at least %zu bytes %s %s (%zu %s values); "
                                 "enlarge the buffer or shrink the launch",
                                 distance, after ? "past the end of" : "before the start of", buffer->name,
                                 buffer->count, buffer->type->name);
    }
    return 0;
}

static int fetch_output(struct bench *bench, const struct buffer *buffer, struct device_buffer *device,
                        struct error *err)
{
    const struct gpu *gpu = bench->gpu;
    size_t bytes = buffer_bytes(buffer);
    CUdeviceptr copy;

    device->output = xrealloc(NULL, bytes);
    if (driver_check(gpu, gpu->cuMemcpyDtoH_v2(device->output, device->address, bytes), "read a buffer", err) < 0 ||
        (buffer->use != BUFFER_SYMBOL && check_guards(gpu, buffer, device->address, err) < 0))
        return err->code;
    device->written = memcmp(device->output, buffer->input, bytes) != 0;
    if (!device->written)
        return 0;
    if (driver_check(gpu, gpu->cuMemAlloc_v2(&copy, bytes), "allocate a buffer's spare copy", err) < 0 ||
        driver_check(gpu, gpu->cuMemcpyHtoD_v2(copy, buffer->input, bytes), "upload a buffer", err) < 0)
        return err->code;
    VEC_PUSH(&bench->spares, (struct spare){device->address, copy, bytes});
    return 0;
}

int bench_first_launch(struct bench *bench, struct error *err)
{
    if (bench_launch(bench, err) < 0 || bench_wait(bench, err) < 0)
        return err->code;
    for (size_t i = 0; i < bench->launch->buffers.count; i++)
        if (fetch_output(bench, &bench->launch->buffers.at[i], &bench->buffers[i], err) < 0)
            return err->code;
    return 0;
}

int bench_find_races(const struct bench *bench, json_t *names, struct error *err)
{
    for (int round = 0; round < RACE_LAUNCHES && !json_array_size(names); round++) {
        if (bench_restore(bench, err) < 0 || bench_launch(bench, err) < 0 || bench_wait(bench, err) < 0)
            return err->code;
        for (size_t i = 0; i < bench->launch->buffers.count; i++) {
            const struct buffer *buffer = &bench->launch->buffers.at[i];

            if (!bench->buffers[i].written)
                continue;
            AUTO_FREE char *again = xrealloc(NULL, buffer_bytes(buffer));
            if (driver_check(bench->gpu,
                             bench->gpu->cuMemcpyDtoH_v2(again, bench->buffers[i].address, buffer_bytes(buffer)),
                             "read a buffer", err) < 0)
                return err->code;
            if (memcmp(again, bench->buffers[i].output, buffer_bytes(buffer)) != 0)
                json_array_append_new(names, json_of_string(buffer->name));
        }
    }
    return 0;
}

void bench_fini(struct bench *bench)
{
    for (size_t i = 0; bench->buffers && i < bench->launch->buffers.count; i++)
        free(bench->buffers[i].output);
    free(bench->buffers);
    free(bench->parameters);
    free(bench->spares.at);
}
