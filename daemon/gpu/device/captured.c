#include "device/captured.h"

#include "base/units.h"
#include "device/signature.h"
#include "device/textures.h"
#include "nvcc/demangle.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_ADDRESS (INT64_C(1) << 57)

enum { MOST_LISTED = 8 };

static bool read_shape(const json_t *json, const char *key, int64_t least, unsigned shape[3])
{
    for (size_t axis = 0; axis < 3; axis++) {
        int64_t extent = json_integer_value(json_array_get(json_object_get(json, key), axis));

        if (extent < least || extent > INT32_MAX)
            return false;
        shape[axis] = (unsigned)extent;
    }
    return true;
}

static bool read_parameter(struct captured_launch *launch, const char *hex)
{
    static const char digits[] = "0123456789abcdef";
    struct text bytes = {0};

    if (!hex || !hex[0] || hex[strspn(hex, digits)] || strlen(hex) % 2)
        return false;
    for (; *hex; hex += 2)
        text_add(&bytes,
                 &(char){(char)((strchr(digits, hex[0]) - digits) << 4 | (strchr(digits, hex[1]) - digits))}, 1);
    VEC_PUSH(&launch->parameters, bytes);
    return true;
}

static bool read_buffer(const struct chunk_reader *reader, struct captured_launch *launch, const json_t *json)
{
    const char *place = json_get_string(json, "place");
    const struct captured_buffer *last =
        launch->buffers.count ? &launch->buffers.at[launch->buffers.count - 1] : NULL;
    struct captured_buffer buffer = {.place = equals(place, "variable") ? PLACE_VARIABLE
                                              : equals(place, "host")   ? PLACE_HOST
                                                                        : PLACE_DEVICE,
                                     .symbol = json_get_string(json, "symbol"),
                                     .is_initial = json_get_bool(json, "initial"),
                                     .before = json_object_get(json, "before"),
                                     .after = json_object_get(json, "after")};
    int64_t address = json_get_integer(json, "address"), bytes = chunks_check_data(reader, buffer.before);

    if (!among(place, "device host variable") || (buffer.place == PLACE_VARIABLE) != (buffer.symbol != NULL) ||
        bytes < 0 || chunks_check_data(reader, buffer.after) != bytes || address <= 0 || address > MOST_ADDRESS ||
        (last && (uint64_t)address < last->address + last->bytes))
        return false;
    buffer.address = (uint64_t)address;
    buffer.bytes = (uint64_t)bytes;
    VEC_PUSH(&launch->buffers, buffer);
    return true;
}

static bool read_launch(const struct chunk_reader *reader, struct captured_launch *launch, const json_t *json)
{
    *launch = (struct captured_launch){
        .symbol = json_get_string(json, "symbol"),
        .share = json_get_number(json, "share"),
        .program_us = json_get_number(json, "program_us"),
        .shared_bytes = json_get_integer(json, "shared_bytes"),
        .carveout = json_get_present(json, "carveout") ? (int)json_get_integer(json, "carveout") : -1,
        .is_cooperative = json_get_bool(json, "cooperative"),
        .code = json_object_get(json, "code"),
        .textures = json_object_get(json, "textures")};
    bool is_whole = launch->symbol && launch->share >= 0 && launch->share <= 1 && launch->shared_bytes >= 0 &&
                    launch->shared_bytes <= INT32_MAX && read_shape(json, "grid", 1, launch->grid) &&
                    read_shape(json, "block", 1, launch->block) && read_shape(json, "cluster", 0, launch->cluster);
    int64_t code_bytes = chunks_check_data(reader, launch->code);

    JSON_EACH (parameter, json_object_get(json, "parameters"))
        is_whole = is_whole && read_parameter(launch, json_string_value(parameter));
    JSON_EACH (buffer, json_object_get(json, "buffers"))
        is_whole = is_whole && read_buffer(reader, launch, buffer);
    JSON_EACH (texture, launch->textures)
        is_whole = is_whole && textures_is_whole(reader, texture);
    return is_whole && code_bytes > 0 && code_bytes <= GIB;
}

int captured_read(struct captured *captured, const char *bytes, size_t length, struct error *err)
{
    *captured = (struct captured){0};
    if (chunks_open(&captured->reader, bytes, length, err) < 0)
        return err->code;
    JSON_EACH (json, json_object_get(captured->reader.index, "launches")) {
        VEC_PUSH(&captured->launches, (struct captured_launch){0});
        /* A later release lists here what a reader must know of, to replay the launch rightly. */
        JSON_EACH (need, json_object_get(json, "needs"))
            return error_set(err, -EINVAL, "replaying it needs a newer ptxwatch, for '%.40s'",
                             json_is_string(need) ? json_string_value(need) : "");
        if (!read_launch(&captured->reader, &captured->launches.at[captured->launches.count - 1], json))
            return chunks_damaged(err);
    }
    return captured->launches.count ? 0 : chunks_damaged(err);
}

int captured_open(struct captured *captured, const char *path, struct error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;

    *captured = (struct captured){0};
    if (fd < 0)
        return error_set(err, -EINVAL, "cannot read %s: %s", path, strerror(errno));
    size_t length = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    const char *bytes = length ? mmap(NULL, length, PROT_READ, MAP_PRIVATE, fd, 0) : "";
    close(fd);
    if (bytes == MAP_FAILED)
        return error_from_errno(err, "cannot read %s", path);
    int rc = captured_read(captured, bytes, length, err);
    captured->is_mapped = length > 0;
    return rc < 0 ? error_wrap(err, "%s", path) : 0;
}

void captured_fini(struct captured *captured)
{
    VEC_EACH (launch, &captured->launches) {
        VEC_EACH (parameter, &launch->parameters)
            text_fini(parameter);
        free(launch->parameters.at);
        free(launch->buffers.at);
    }
    free(captured->launches.at);
    json_decref(captured->reader.index);
    if (captured->is_mapped)
        munmap((void *)captured->reader.bytes, captured->reader.length);
    *captured = (struct captured){0};
}

bool captured_is_named(const struct captured *captured, const struct captured_launch *launch, const char *name)
{
    if (!name || signature_matches(launch->symbol, name))
        return true;
    if (!signature_matches_part(launch->symbol, name))
        return false;
    VEC_EACH (other, &captured->launches)
        if (signature_matches(other->symbol, name))
            return false;
    return true;
}

/* A job's kernels come from the history, which doesn't know their parameters. */
static const struct kernel *check_parameters(const struct captured_launch *launch, const struct kernel *kernel,
                                             const char *name, struct error *err)
{
    size_t count = kernel->parameter_bytes.count;

    if (count && count != launch->parameters.count) {
        error_set(err, -EINVAL,
                  "the launch was made for other parameters: %zu, and %.300s now has %zu; capture it again",
                  launch->parameters.count, name, count);
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        if (kernel->parameter_bytes.at[i] != launch->parameters.at[i].length) {
            error_set(
                err, -EINVAL,
                "the launch was made for other parameters: number %zu of %.300s had %zu bytes, and now has %u; "
                "capture it again",
                i, name, launch->parameters.at[i].length, kernel->parameter_bytes.at[i]);
            return NULL;
        }
    }
    return kernel;
}

/* The symbol of a static kernel changes with its file's path and text. */
const struct kernel *captured_find_kernel(const struct captured_launch *launch, const kernel_list *kernels,
                                          struct error *err)
{
    AUTO_FREE char *wanted = demangle_comparable(launch->symbol);
    AUTO_FREE char *bare = demangle_without_signature(wanted);

    VEC_EACH (kernel, kernels)
        if (equals(kernel->symbol, launch->symbol))
            return check_parameters(launch, kernel, wanted, err);
    error_set(err, -ENOENT, "the code has no %.300s", wanted);
    VEC_EACH (kernel, kernels) {
        AUTO_FREE char *name = demangle_comparable(kernel->symbol);
        AUTO_FREE char *its_bare = demangle_without_signature(name);

        if (equals(name, wanted))
            return check_parameters(launch, kernel, wanted, err);
        if (equals(its_bare, bare))
            error_set(
                err, -EINVAL,
                "the launch was made for other parameters: for %.400s, and the code has %.400s; capture it again",
                wanted, name);
    }
    return NULL;
}

const struct captured_launch *captured_choose(const struct captured *captured, const char *name,
                                              const kernel_list *kernels, struct error *err)
{
    AUTO_TEXT struct text names = {0};
    struct error misfit = {0};
    bool is_named = false;

    VEC_EACH (launch, &captured->launches) {
        AUTO_FREE char *full = demangle(launch->symbol);

        if (launch - captured->launches.at <= MOST_LISTED)
            text_printf(&names, "\n  %.100s", launch - captured->launches.at < MOST_LISTED ? full : "...");
        if (!captured_is_named(captured, launch, name))
            continue;
        is_named = true;
        if (!kernels->count || captured_find_kernel(launch, kernels, err))
            return launch;
        if (err->code == -EINVAL)
            misfit = *err;
    }
    if (misfit.code)
        *err = misfit;
    else if (is_named)
        error_set(err, -EINVAL, "the code has none of the kernels that were captured:%s", text_string(&names));
    else
        error_set(err, -EINVAL, "no kernel named %s was captured; there are:%s", name, text_string(&names));
    return NULL;
}

bool captured_is_written(const struct captured_buffer *buffer, size_t chunk)
{
    return !equals(chunks_digest(buffer->before, chunk), chunks_digest(buffer->after, chunk));
}
