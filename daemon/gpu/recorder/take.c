#include "recorder/take.h"

#include "base/units.h"
#include "nvcc/cubin.h"
#include "recorder/footprint.h"

#include <errno.h>
#include <string.h>

/* Which kernels are worth keeping is known only at the end, so until then the file may be this much larger. */
enum { SPARE_ROOM_FACTOR = 4 };

/* The parameters point into the message. */
struct announcement {
    struct wire_launch launch;
    VEC(struct text) parameters;
    struct census_kernel *kernel;
    bool code_has_cluster; /* as with __cluster_dims__ */
};

static bool read_announcement(struct peer *peer, const struct text *message, struct announcement *to)
{
    size_t offset = sizeof(to->launch);

    if (message->length < offset)
        return false;
    memcpy(&to->launch, message->data, offset);
    const uint32_t *sizes = (const uint32_t *)(message->data + offset);
    offset += to->launch.parameter_count * sizeof(*sizes);
    for (size_t i = 0; i < to->launch.parameter_count && offset < message->length; offset += sizes[i++])
        VEC_PUSH(&to->parameters, (struct text){.data = message->data + offset, .length = sizes[i]});
    if (offset >= message->length)
        return false;
    to->kernel = census_enter(peer->census, message->data + offset, message->length - offset);
    return true;
}

static bool is_the_kernel(const struct kernel *kernel, const struct announcement *announced)
{
    bool is_same = equals(kernel->symbol, announced->kernel->symbol) &&
                   kernel->parameter_bytes.count == announced->parameters.count;

    for (size_t i = 0; is_same && i < announced->parameters.count; i++)
        is_same = kernel->parameter_bytes.at[i] == announced->parameters.at[i].length;
    return is_same;
}

/*
 * CUPTI doesn't say which module a cubin became. Code is loaded just before its first launch, so of several with
 * this kernel the newest is likely, and more so if it has the same registers. The replay shows if it was another.
 */
static const struct text *find_code(const struct peer *peer, struct announcement *announced)
{
    const char *symbol = announced->kernel->symbol;
    const struct text *found = NULL;
    bool is_sure = false;

    for (size_t i = peer->cubins.count; i-- > 0 && !is_sure;) {
        const struct text *cubin = &peer->cubins.at[i];
        kernel_list kernels = {0};
        struct error err;

        if (memmem(cubin->data, cubin->length, symbol, strlen(symbol) + 1))
            cubin_read(cubin->data, cubin->length, KERNELS_ONLY, &kernels, &err);
        VEC_EACH (kernel, &kernels) {
            if (!is_the_kernel(kernel, announced))
                continue;
            is_sure = kernel->registers == announced->launch.registers;
            if (is_sure || !found) {
                found = cubin;
                announced->code_has_cluster = kernel->required_cluster[0];
            }
        }
        cubin_free_kernels(&kernels);
    }
    return found;
}

static json_t *shape_json(const uint32_t shape[3])
{
    return json_pack("[I,I,I]", (json_int_t)shape[0], (json_int_t)shape[1], (json_int_t)shape[2]);
}

/* A size that the program set on the function goes with the launch. One that is in the code stays with the code. */
static json_t *cluster_json(const struct announcement *announced)
{
    const struct wire_launch *launch = &announced->launch;

    return shape_json(launch->cluster[0] || announced->code_has_cluster
                          ? launch->cluster
                          : (const uint32_t *)launch->function_cluster);
}

static json_t *describe(const struct announcement *announced, const struct footprint *footprint, json_t *code)
{
    const struct wire_launch *launch = &announced->launch;
    json_t *parameters = json_array();

    VEC_EACH (parameter, &announced->parameters) {
        AUTO_TEXT struct text hex = {0};

        for (size_t i = 0; i < parameter->length; i++)
            text_printf(&hex, "%02x", (unsigned char)parameter->data[i]);
        json_array_append_new(parameters, json_string(text_string(&hex)));
    }
    return json_pack("{s:o,s:o,s:I,s:o,s:o,s:o,s:I,s:b,s:o,s:O,s:o,s:o,s:O,s:I}", "symbol",
                     json_of_string(announced->kernel->symbol), "device",
                     json_of_bytes(launch->device, strnlen(launch->device, sizeof(launch->device))), "arch",
                     (json_int_t)launch->arch, "grid", shape_json(launch->grid), "block", shape_json(launch->block),
                     "cluster", cluster_json(announced), "shared_bytes", (json_int_t)launch->shared_bytes,
                     "cooperative", launch->is_cooperative, "carveout", json_of_known(launch->carveout), "code",
                     code, "parameters", parameters, "buffers", footprint_buffers(footprint), "textures",
                     footprint->textures, "memory_bytes", (json_int_t)footprint->bytes);
}

static bool settle(struct peer *peer)
{
    return peer_ask(peer, WIRE_SETTLE, 0, NULL, 0, NULL, 0);
}

static json_t *capture(struct footprint *footprint, struct announcement *announced, struct error *err)
{
    struct peer *peer = footprint->peer;
    AUTO_TEXT struct text cubin = {0}, after = {0};
    const struct text *loaded = find_code(peer, announced);
    struct wire_header header;

    if (loaded) /* Copied, since the list moves when the program loads more code. */
        text_add(&cubin, loaded->data, loaded->length);
    if (!loaded)
        error_set(err, -ENOENT, "CUPTI didn't show its code");
    else if (footprint->writer->bytes / SPARE_ROOM_FACTOR > footprint->most_bytes)
        error_set(err, -EFBIG, "the kernels before it filled the file; name it with --kernel, or raise --max-size");
    else if (!settle(peer))
        error_set(err, -EIO, "the GPU's earlier work failed, or didn't end");
    else
        err->code =
            footprint_save_before(footprint, &cubin, announced->parameters.at, announced->parameters.count, err);
    json_auto_t *code = err->code < 0 ? NULL : chunks_put(footprint->writer, cubin.data, cubin.length, err);
    if (!code)
        return NULL;
    peer_send(peer, WIRE_RESUME, true, NULL, 0);
    if (peer_await(peer, WIRE_AFTER, &header, &after) < 0)
        error_set(err, -EPIPE, "the program ended in the middle of the launch");
    else if (header.value != CUDA_SUCCESS)
        error_set(err, -EIO, "the driver refused the program's launch, with error %d", (int)header.value);
    else if (!settle(peer))
        error_set(err, -EIO, "it faulted in the program, or didn't end");
    else if (footprint_save_after(footprint, err) == 0)
        return describe(announced, footprint, code);
    return NULL;
}

void take_launch(struct peer *peer, struct chunk_writer *writer, int64_t most_bytes, uint64_t id,
                 const struct text *message)
{
    struct announcement announced = {0};
    struct footprint footprint = {peer, writer, most_bytes, .bytes = 0};
    struct error err;

    if (read_announcement(peer, message, &announced) && announced.kernel->is_chosen && !announced.kernel->launch) {
        struct census_kernel *kernel = announced.kernel;

        kernel->launch = capture(&footprint, &announced, &err);
        free(kernel->trouble);
        kernel->trouble = kernel->launch ? NULL : xstrdup(err.message);
        if (kernel->launch)
            VEC_PUSH(&peer->timed, (struct timed_launch){id, kernel});
    }
    peer_send(peer, WIRE_RESUME, false, NULL, 0);
    footprint_fini(&footprint);
    free(announced.parameters.at);
}
