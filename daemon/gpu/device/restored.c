#include "device/restored.h"

#include "base/blobs.h"
#include "base/files.h"
#include "base/parallel.h"
#include "device/compare.h"
#include "device/textures.h"
#include "nvcc/demangle.h"
#include "nvcc/globals.h"
#include "protocol/rpc.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

enum { GUARD_VALUE = 0xa5 };

/* One chunk of one buffer, on its way to or from the GPU. */
struct transfer {
    struct restored *restored;
    const struct captured_buffer *buffer;
    size_t index, length;
    CUdeviceptr at;
    char *bytes;
    struct digest digest;
    bool has_failed;
};

static bool is_written(const struct captured_buffer *buffer)
{
    return !json_equal(buffer->before, buffer->after);
}

/* Such a variable keeps the value that the replayed code gives it, or a patch that changes a table would go unseen.
 */
static bool is_left_alone(const struct captured_buffer *buffer)
{
    return buffer->is_initial && !is_written(buffer);
}

static bool find_variable(const struct restored *restored, const global_list *globals, const char *symbol,
                          CUdeviceptr *address, size_t *bytes)
{
    const struct bench *bench = restored->bench;
    AUTO_FREE char *wanted = demangle_comparable(symbol);

    if (bench->gpu->cuModuleGetGlobal_v2(address, bytes, bench->module, symbol) == CUDA_SUCCESS)
        return true;
    VEC_EACH (global, globals) {
        AUTO_FREE char *name = demangle_comparable(global->symbol);

        if (equals(name, wanted) &&
            bench->gpu->cuModuleGetGlobal_v2(address, bytes, bench->module, global->symbol) == CUDA_SUCCESS)
            return true;
    }
    return false;
}

static struct digest read_digest(const struct gpu *gpu, CUdeviceptr address, size_t bytes)
{
    AUTO_FREE char *content = xcalloc(bytes + 1, 1);

    gpu->cuMemcpyDtoH_v2(content, address, bytes);
    return blobs_digest(content, bytes);
}

static int place_variables(struct restored *restored, struct error *err)
{
    global_list globals = {0};
    int rc = 0;

    VEC_EACH (image, restored->images)
        globals_read(&image->bytes, &globals);
    for (size_t i = 0; i < restored->map.count && rc == 0; i++) {
        const struct captured_buffer *buffer = &restored->captured->buffers.at[i];
        CUdeviceptr address;
        size_t bytes;

        if (buffer->place != PLACE_VARIABLE)
            continue;
        bool is_found = find_variable(restored, &globals, buffer->symbol, &address, &bytes);
        if (is_found && is_left_alone(buffer))
            VEC_PUSH(&restored->untouched, (struct untouched){buffer->symbol, address, bytes,
                                                              read_digest(restored->bench->gpu, address, bytes)});
        if (is_found && (bytes == buffer->bytes || is_left_alone(buffer)))
            restored->map.at[i].to = address;
        else if (is_found || is_written(buffer))
            rc = error_set(err, -EINVAL,
                           "the launch was made for other code, with a variable %s of %llu bytes; capture it again",
                           buffer->symbol, (unsigned long long)buffer->bytes);
    }
    globals_free(&globals);
    return rc;
}

static int place_buffers(struct restored *restored, enum buffer_place place, struct error *err)
{
    const struct gpu *gpu = restored->bench->gpu;
    const struct captured_buffer *buffers = restored->captured->buffers.at;
    struct arena *arena = &restored->arenas[place];
    const struct span *previous = NULL;
    void *host = NULL;

    for (size_t i = 0; i < restored->map.count; i++) {
        if (buffers[i].place == place) {
            restored->map.at[i].to = relocation_place(previous, &restored->map.at[i], &arena->bytes);
            previous = &restored->map.at[i];
        }
    }
    if (!previous)
        return 0;
    arena->bytes += RELOCATION_GUARD_BYTES;
    size_t whole = arena->bytes + RELOCATION_ALIGNMENT;
    if (driver_check(gpu,
                     place == PLACE_HOST ? gpu->cuMemHostAlloc(&host, whole, CU_MEMHOSTALLOC_DEVICEMAP)
                                         : gpu->cuMemAlloc_v2(&arena->allocation, whole),
                     "allocate the launch's memory", err) < 0)
        return err->code = -ENOMEM;
    if (host)
        arena->allocation = (uintptr_t)host;
    arena->start = arena->allocation + -arena->allocation % RELOCATION_ALIGNMENT;
    for (size_t i = 0; i < restored->map.count; i++)
        restored->map.at[i].to += buffers[i].place == place ? arena->start : 0;
    if (driver_check(gpu, gpu->cuMemsetD8Async(arena->start, GUARD_VALUE, arena->bytes, gpu->stream),
                     "fill the guards", err) < 0)
        return err->code;
    return bench_wait(restored->bench, err);
}

/* Hands `handle` all chunks that the replayed code has a place for, a batch at a time. */
static int for_each_batch(struct restored *restored,
                          int (*handle)(struct transfer *, size_t, void *, struct error *), void *context,
                          struct error *err)
{
    AUTO_FREE char *room = xrealloc(NULL, (size_t)CHUNKS_IN_BATCH * CHUNK_BYTES);
    struct transfer batch[CHUNKS_IN_BATCH];
    size_t count = 0;

    for (size_t i = 0; i < restored->map.count; i++) {
        const struct captured_buffer *buffer = &restored->captured->buffers.at[i];
        CUdeviceptr start = restored->map.at[i].to;

        for (size_t chunk = 0; start && !is_left_alone(buffer) && chunk < chunks_count(buffer->before); chunk++) {
            batch[count] = (struct transfer){restored,
                                             buffer,
                                             chunk,
                                             chunks_length(buffer->before, chunk),
                                             start + chunk * CHUNK_BYTES,
                                             .bytes = room + count * CHUNK_BYTES};
            if (++count < CHUNKS_IN_BATCH)
                continue;
            if (handle(batch, count, context, err) < 0)
                return err->code;
            count = 0;
        }
    }
    return handle(batch, count, context, err);
}

static bool unpack(struct transfer *transfer, const json_t *data, char *to)
{
    struct error err;

    transfer->has_failed |= chunks_get(transfer->restored->reader, data, transfer->index, to, &err) < 0;
    return !transfer->has_failed;
}

static void prepare_input(void *batch, size_t index)
{
    struct transfer *transfer = (struct transfer *)batch + index;
    struct restored *restored = transfer->restored;
    bool is_variable = transfer->buffer->place == PLACE_VARIABLE;
    uint64_t pointer;
    size_t found = 0;

    if (!unpack(transfer, transfer->buffer->before, transfer->bytes) || (restored->is_flat && !is_variable))
        return;
    for (size_t offset = 0; relocation_next(&restored->map, transfer->bytes, transfer->length, &offset, &pointer);
         offset += sizeof(pointer), found++)
        regions_note_pointer(&restored->regions, pointer);
    if (found)
        relocation_apply(&restored->map, transfer->bytes, transfer->length);
    restored->inner_pointers += is_variable ? 0 : found;
}

static int upload(struct transfer *batch, size_t count, void *unused, struct error *err)
{
    (void)unused;
    parallel_for(count, prepare_input, batch);
    for (struct transfer *transfer = batch; transfer < batch + count; transfer++) {
        const struct gpu *gpu = transfer->restored->bench->gpu;

        if (transfer->has_failed)
            return chunks_damaged(err);
        if (driver_check(gpu, gpu->cuMemcpyHtoD_v2(transfer->at, transfer->bytes, transfer->length),
                         "upload a buffer", err) < 0)
            return err->code;
    }
    return 0;
}

/* Between timed launches, what the launch wrote gets its input back from a spare copy. */
static int keep_spares(struct restored *restored, struct error *err)
{
    struct bench *bench = restored->bench;
    const struct gpu *gpu = bench->gpu;
    size_t total = 0;

    for (size_t i = 0; i < restored->map.count; i++) {
        const struct captured_buffer *buffer = &restored->captured->buffers.at[i];

        for (size_t chunk = 0; chunk < chunks_count(buffer->before); chunk++) {
            size_t length = chunks_length(buffer->before, chunk);

            if (!captured_is_written(buffer, chunk))
                continue;
            if (!chunk || !captured_is_written(buffer, chunk - 1))
                VEC_PUSH(&bench->spares, (struct spare){restored->map.at[i].to + chunk * CHUNK_BYTES, total, 0});
            bench->spares.at[bench->spares.count - 1].bytes += length;
            total += length + -length % RELOCATION_ALIGNMENT;
        }
    }
    if (total && driver_check(gpu, gpu->cuMemAlloc_v2(&restored->spares, total),
                              "allocate a spare copy of the outputs", err) < 0)
        return err->code = -ENOMEM;
    VEC_EACH (spare, &bench->spares) {
        spare->copy += restored->spares;
        if (driver_check(gpu, gpu->cuMemcpyDtoDAsync_v2(spare->copy, spare->address, spare->bytes, gpu->stream),
                         "copy a buffer", err) < 0)
            return err->code;
    }
    return 0;
}

int restored_set_up(struct restored *restored, struct error *err)
{
    const struct captured_launch *captured = restored->captured;
    struct bench *bench = restored->bench;

    VEC_EACH (buffer, &captured->buffers)
        VEC_PUSH(&restored->map, (struct span){buffer->address, buffer->bytes, 0});
    regions_init(&restored->regions, captured, &restored->map, bench->launch);
    if (place_variables(restored, err) < 0 || place_buffers(restored, PLACE_DEVICE, err) < 0 ||
        place_buffers(restored, PLACE_HOST, err) < 0)
        return err->code;
    bench->parameters = xcalloc(captured->parameters.count, sizeof(void *));
    VEC_EACH (parameter, &captured->parameters) {
        char *moved = memcpy(xrealloc(NULL, parameter->length), parameter->data, parameter->length);

        relocation_apply(&restored->map, moved, parameter->length);
        bench->parameters[restored->parameters.count] = moved;
        strings_add_owned(&restored->parameters, moved);
    }
    if (for_each_batch(restored, upload, NULL, err) < 0 || keep_spares(restored, err) < 0)
        return err->code;
    return textures_make(bench->gpu, restored->reader, captured->textures, &restored->map, err);
}

static void take_digest(void *batch, size_t index)
{
    struct transfer *transfer = (struct transfer *)batch + index;

    transfer->digest = blobs_digest(transfer->bytes, transfer->length);
}

static int download(struct transfer *batch, size_t count, void *sum, struct error *err)
{
    uint64_t *digest = sum;

    for (struct transfer *transfer = batch; transfer < batch + count; transfer++) {
        const struct gpu *gpu = transfer->restored->bench->gpu;

        if (driver_check(gpu, gpu->cuMemcpyDtoH_v2(transfer->bytes, transfer->at, transfer->length),
                         "read a buffer", err) < 0)
            return err->code;
    }
    parallel_for(count, take_digest, batch);
    for (size_t i = 0; i < count; i++)
        *digest = *digest * 31 + strtoull(batch[i].digest.hex + 16, NULL, 16);
    return 0;
}

static void compare_output(void *batch, size_t index)
{
    struct transfer *transfer = (struct transfer *)batch + index;
    const struct captured_buffer *buffer = transfer->buffer;
    bool is_same = equals(transfer->digest.hex, chunks_digest(buffer->after, transfer->index));

    if (is_same && !captured_is_written(buffer, transfer->index))
        return;
    AUTO_FREE char *before = xrealloc(NULL, transfer->length);
    AUTO_FREE char *expected = is_same ? NULL : xrealloc(NULL, transfer->length);
    if (!unpack(transfer, buffer->before, before) || (expected && !unpack(transfer, buffer->after, expected)))
        return;
    if (expected)
        relocation_undo(&transfer->restored->map, before, expected, transfer->bytes, transfer->length);
    regions_compare(&transfer->restored->regions, buffer->address + transfer->index * CHUNK_BYTES, before,
                    expected ? expected : transfer->bytes, expected ? transfer->bytes : NULL, transfer->length);
}

static int download_and_compare(struct transfer *batch, size_t count, void *digest, struct error *err)
{
    if (download(batch, count, digest, err) < 0)
        return err->code;
    parallel_for(count, compare_output, batch);
    for (size_t i = 0; i < count; i++)
        if (batch[i].has_failed)
            return chunks_damaged(err);
    return 0;
}

static int check_guard(const struct gpu *gpu, CUdeviceptr start, CUdeviceptr end, struct error *err)
{
    static unsigned char guard[RELOCATION_GUARD_BYTES + RELOCATION_ALIGNMENT];

    if (start < end && driver_check(gpu, gpu->cuMemcpyDtoH_v2(guard, start, end - start), "read a buffer", err) < 0)
        return err->code;
    for (size_t i = 0; i < end - start; i++)
        if (guard[i] != GUARD_VALUE)
            return error_set(err, RPC_KERNEL_FAILED, "the kernel wrote outside the allocations that it was given");
    return 0;
}

static int check_guards(const struct restored *restored, enum buffer_place place, struct error *err)
{
    const struct arena *arena = &restored->arenas[place];
    CUdeviceptr free_from = arena->start;

    for (size_t i = 0; i < restored->map.count; i++) {
        const struct span *span = &restored->map.at[i];

        if (restored->captured->buffers.at[i].place != place)
            continue;
        if (check_guard(restored->bench->gpu, free_from, span->to, err) < 0)
            return err->code;
        free_from = span->to + span->bytes;
    }
    return check_guard(restored->bench->gpu, free_from, arena->start + arena->bytes, err);
}

json_t *restored_judge(struct restored *restored, uint64_t *digest, struct error *err)
{
    *digest = 0;
    VEC_EACH (region, &restored->regions.list)
        region->tally = (struct tally){0};
    if (check_guards(restored, PLACE_DEVICE, err) < 0 || check_guards(restored, PLACE_HOST, err) < 0 ||
        for_each_batch(restored, download_and_compare, digest, err) < 0)
        return NULL;
    VEC_EACH (variable, &restored->untouched)
        if (!equals(read_digest(restored->bench->gpu, variable->address, variable->bytes).hex,
                    variable->digest.hex))
            return compare_verdict(
                "wrong", json_sprintf("it writes %s, which the captured launch didn't", variable->symbol), 0);
    return regions_verdict(&restored->regions);
}

int restored_digest(struct restored *restored, uint64_t *digest, struct error *err)
{
    *digest = 0;
    return for_each_batch(restored, download, digest, err);
}

int restored_dump(const struct restored *restored, const char *folder, struct error *err)
{
    const struct gpu *gpu = restored->bench->gpu;

    if (files_make_folders(folder, 0777, err) < 0)
        return err->code;
    VEC_EACH (region, &restored->regions.list) {
        const struct span *span = relocation_find(&restored->map, region->address);
        size_t offset = region->address - span->from, length = span->bytes - offset;

        if (!region->is_named || strchr(region->name, '/') || !span->to ||
            is_left_alone(&restored->captured->buffers.at[span - restored->map.at]))
            continue;
        AUTO_FREE char *path = xformat("%s/%.200s.bin", folder, region->name);
        AUTO_FREE char *bytes = xrealloc(NULL, length);
        if (driver_check(gpu, gpu->cuMemcpyDtoH_v2(bytes, span->to + offset, length), "read a buffer", err) < 0 ||
            files_write(path, bytes, length, err) < 0)
            return err->code;
    }
    return 0;
}

void restored_fini(struct restored *restored)
{
    const struct gpu *gpu = restored->bench->gpu;

    if (restored->arenas[PLACE_HOST].allocation) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        gpu->cuMemFreeHost((void *)restored->arenas[PLACE_HOST].allocation);
    if (restored->arenas[PLACE_DEVICE].allocation)
        gpu->cuMemFree_v2(restored->arenas[PLACE_DEVICE].allocation);
    if (restored->spares)
        gpu->cuMemFree_v2(restored->spares);
    regions_fini(&restored->regions);
    strings_fini(&restored->parameters);
    free(restored->untouched.at);
    free(restored->map.at);
}
