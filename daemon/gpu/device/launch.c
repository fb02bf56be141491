#include "device/launch.h"

#include "base/units.h"
#include "nvcc/demangle.h"

#include <errno.h>
#include <string.h>

#define MOST_BUFFER_BYTES (16 * GIB)
#define MOST_STRUCT_BYTES (32 * KIB)

size_t buffer_bytes(const struct buffer *buffer)
{
    return buffer->count * buffer->type->bytes;
}

/* A socket client may give a number, or an array of numbers, where the command line gives text. */
static char *option_text(const json_t *json, const char *key)
{
    const json_t *value = json_get_present(json, key);

    if (!value || json_is_string(value))
        return json_bytes(value);
    AUTO_FREE char *dumped = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
    const char *inner = dumped + (dumped[0] == '[');
    return xstrndup(inner, strcspn(inner, "]"));
}

static int parse_shape(const json_t *json, const char *key, unsigned shape[3], struct error *err)
{
    AUTO_FREE char *text = option_text(json, key);
    char *rest = text;
    int64_t extent;

    for (int axis = 0; text && axis < 3; axis++) {
        const char *part = strsep(&rest, ",");

        if ((part && units_parse_count(part, INT32_MAX, &extent, err) < 0) || (axis == 2 && rest))
            return error_set(err, -EINVAL, "--%s takes X, X,Y or X,Y,Z, each at least 1", key);
        shape[axis] = part ? (unsigned)extent : 1;
    }
    return 0;
}

static void add_zeros(struct text *bytes, size_t count)
{
    AUTO_FREE char *zeros = xcalloc(count, 1);

    text_add(bytes, zeros, count);
}

static void align(struct text *bytes, size_t alignment)
{
    add_zeros(bytes, (alignment - bytes->length % alignment) % alignment);
}

/* TYPE=VALUE, TYPE:COUNT=FILL or TYPE::COUNT=FILL. */
struct spec {
    const struct number_type *type;
    int colons;
    size_t count;
    const char *fill;
};

static int parse_spec(const char *text, struct spec *spec, struct error *err)
{
    size_t type_length = strcspn(text, ":=");
    const char *equal = strchrnul(text, '=');
    int64_t count = 1;

    *spec = (struct spec){values_type_named(text, type_length), (int)strspn(text + type_length, ":"), 1,
                          *equal ? equal + 1 : "zero"};
    if (!spec->type || spec->colons > 2 || (!spec->colons && !*equal)) {
        error_set(err, -EINVAL,
                  "write a scalar as f32=0.5, a buffer as f32:4096=random and a struct as f32::12=zero; "
                  "the types are i8 u8 i16 u16 i32 u32 i64 u64 f16 bf16 f32 f64");
        return -EINVAL;
    }
    const char *digits = text + type_length + spec->colons;
    AUTO_FREE char *count_text = xstrndup(digits, (size_t)(equal - digits));
    int64_t most = (spec->colons == 2 ? MOST_STRUCT_BYTES : MOST_BUFFER_BYTES) / (int64_t)spec->type->bytes;
    if (spec->colons && units_parse_count(count_text, most, &count, err) < 0)
        return error_wrap(err, "the count");
    spec->count = (size_t)count;
    return 0;
}

static int add_buffer(struct launch *launch, struct buffer buffer, const struct spec *spec, struct error *err)
{
    buffer.type = spec->type;
    buffer.count = spec->count;
    buffer.input = xcalloc(spec->count, spec->type->bytes);
    VEC_PUSH(&launch->buffers, buffer);
    return values_fill(spec->type, buffer.input, spec->count, spec->fill, launch->buffers.count, err);
}

/* Adds a value to the newest parameter, at its natural alignment. Returns that alignment, or an error. */
static int add_field(struct launch *launch, const char *text, const char *name, struct error *err)
{
    size_t index = launch->parameters.count - 1;
    struct text *bytes = &launch->parameters.at[index].bytes;
    bool texture = starts_with(text, "tex:");
    struct spec spec;

    if (parse_spec(text + (texture ? 4 : 0), &spec, err) < 0)
        return -EINVAL;
    if (texture && (spec.colons != 1 || spec.type->bytes > 4 || spec.type->class == NUMBER_BFLOAT))
        return error_set(err, -EINVAL,
                         "write a texture as tex:f32:4096=random; it can't hold 64-bit or bf16 values");
    size_t alignment = spec.colons == 1 ? sizeof(uint64_t) : spec.type->bytes;
    align(bytes, alignment);
    size_t offset = bytes->length;
    add_zeros(bytes, spec.colons == 2 ? spec.count * alignment : alignment);

    struct buffer buffer = {.use = texture ? BUFFER_TEXTURE : BUFFER_POINTER, .parameter = index, .offset = offset};
    buffer.name = spec.colons == 1 ? xstrdup(name) : NULL;
    int rc = spec.colons == 1 ? add_buffer(launch, buffer, &spec, err)
             : spec.colons == 2
                 ? values_fill(spec.type, bytes->data + offset, spec.count, spec.fill, 1000 + index + offset, err)
                 : values_parse(spec.type, spec.fill, bytes->data + offset, err);
    return rc < 0 ? rc : (int)alignment;
}

static int add_struct(struct launch *launch, const char *field_list, const char *name, struct error *err)
{
    AUTO_STRINGS struct strings fields = {0};
    int widest = 1;

    strings_add_split(&fields, field_list, ',');
    for (size_t i = 0; i < fields.count; i++) {
        AUTO_FREE char *field_name = xformat("%s.%zu", name, i);
        int alignment = add_field(launch, fields.at[i], field_name, err);

        if (alignment < 0)
            return alignment;
        widest = alignment > widest ? alignment : widest;
    }
    align(&launch->parameters.at[launch->parameters.count - 1].bytes, (size_t)widest);
    return 0;
}

static int add_parameter(struct launch *launch, const char *text, struct error *err)
{
    AUTO_FREE char *name = xformat("arg%zu", launch->parameters.count);

    VEC_PUSH(&launch->parameters,
             (struct parameter){.spec = xstrdup(text), .stretches = equals(text, "bytes=zero")});
    if (equals(text, "bytes=zero"))
        return 0;
    if (starts_with(text, "bytes=@"))
        return values_read_file(NULL, text + strlen("bytes=@"),
                                &launch->parameters.at[launch->parameters.count - 1].bytes, err);
    if (starts_with(text, "struct="))
        return add_struct(launch, text + strlen("struct="), name, err);
    return add_field(launch, text, name, err);
}

static int add_symbol(struct launch *launch, const char *text, struct error *err)
{
    const char *equal = strchr(text, '=');
    struct spec spec;

    if (!equal || equal == text || memchr(text, '/', (size_t)(equal - text)))
        return error_set(err, -EINVAL, "write it as NAME=SPEC, such as weights=f32:16=random");
    if (parse_spec(equal + 1, &spec, err) < 0)
        return -EINVAL;
    return add_buffer(launch, (struct buffer){.name = xstrndup(text, (size_t)(equal - text)), .use = BUFFER_SYMBOL},
                      &spec, err);
}

static int add_type(struct launch *launch, const char *text, struct error *err)
{
    const char *equal = strrchr(text, '='), *name = equal ? equal + 1 : text;
    const struct number_type *type = values_type_named(name, strlen(name));

    if (!launch->captured)
        return error_set(err, -EINVAL, "it goes with --launch");
    if (!type)
        return error_set(
            err, -EINVAL,
            "write it as f32 or arg2=f32; the types are i8 u8 i16 u16 i32 u32 i64 u64 f16 bf16 f32 f64");
    VEC_PUSH(&launch->types, (struct given_type){equal ? xstrndup(text, (size_t)(equal - text)) : NULL, type});
    return 0;
}

static int parse_captured(struct launch *launch, const json_t *json, struct error *err)
{
    static const char *const recorded[] = {"grid", "block", "cluster", "shared", "args", "symbols"};

    if (!json_get_present(json, "captured"))
        return 0;
    launch->captured = json_get_bytes(json, "captured");
    if (!starts_with(launch->captured, "/"))
        return error_set(err, -EINVAL, "captured must be an absolute path");
    for (size_t i = 0; i < COUNT(recorded); i++)
        if (json_get_present(json, recorded[i]))
            return error_set(err, -EINVAL,
                             "the file of --launch holds the shape and the arguments; leave out --%.*s",
                             (int)strlen(recorded[i]) - ends_with(recorded[i], "s"), recorded[i]);
    return 0;
}

static int add_each(struct launch *launch, const json_t *json, const char *key,
                    int (*add)(struct launch *, const char *, struct error *), struct error *err)
{
    AUTO_STRINGS struct strings specs = {0};
    const json_t *list = json_get_present(json, key);

    if (list && !json_is_string_array(list))
        return error_set(err, -EINVAL, "%s must be an array of strings", key);
    json_to_strings(list, &specs);
    VEC_EACH (spec, &specs)
        if (add(launch, *spec, err) < 0)
            return error_wrap(err, "--%.*s %s", (int)strlen(key) - 1, key, *spec);
    return 0;
}

static int parse_scalars(struct launch *launch, const json_t *json, struct error *err)
{
    AUTO_FREE char *shared = option_text(json, "shared");
    AUTO_FREE char *device = option_text(json, "device");
    AUTO_FREE char *rtol = option_text(json, "rtol");

    if (json_is_integer(json_object_get(json, "shared")))
        launch->shared_bytes = json_get_integer(json, "shared");
    else if (shared && !equals(shared, "0") && units_parse_size(shared, &launch->shared_bytes, err) < 0)
        return error_wrap(err, "--shared (bytes are written as 512B)");
    if (device && values_parse(values_type_named("u16", 3), device, &launch->device, err) < 0)
        return error_set(err, -EINVAL, "--device takes a GPU's number, counted from 0");
    if (rtol && (values_parse(values_type_named("f64", 3), rtol, &launch->rtol, err) < 0 || !(launch->rtol >= 0)))
        return error_set(err, -EINVAL, "--rtol takes a number that isn't negative, such as 1e-4");
    launch->cold = json_get_bool(json, "cold");
    return 0;
}

int launch_parse(struct launch *launch, const json_t *json, struct error *err)
{
    *launch = (struct launch){.grid = {1, 1, 1}, .block = {128, 1, 1}, .rtol = 1e-4};
    if (parse_captured(launch, json, err) < 0 || add_each(launch, json, "types", add_type, err) < 0 ||
        parse_shape(json, "grid", launch->grid, err) < 0 || parse_shape(json, "block", launch->block, err) < 0 ||
        parse_shape(json, "cluster", launch->cluster, err) < 0 || parse_scalars(launch, json, err) < 0 ||
        add_each(launch, json, "args", add_parameter, err) < 0 ||
        add_each(launch, json, "symbols", add_symbol, err) < 0)
        return err->code;
    return 0;
}

int launch_fit(struct launch *launch, const struct kernel *kernel, struct error *err)
{
    AUTO_FREE char *name = demangle(kernel->symbol);
    size_t count = kernel->parameter_bytes.count;

    if (launch->parameters.count != count)
        return error_set(err, -EINVAL, "%s has %zu parameter%s, and %zu --arg %s given; give one for each", name,
                         count, plural((long long)count), launch->parameters.count,
                         launch->parameters.count == 1 ? "was" : "were");
    for (size_t i = 0; i < count; i++) {
        struct parameter *parameter = &launch->parameters.at[i];
        size_t wanted = kernel->parameter_bytes.at[i];

        if (parameter->stretches) {
            parameter->bytes.length = 0;
            add_zeros(&parameter->bytes, wanted);
        }
        if (parameter->bytes.length != wanted)
            return error_set(err, -EINVAL, "parameter %zu of %s takes %zu bytes, and --arg %s passes %zu", i, name,
                             wanted, parameter->spec, parameter->bytes.length);
    }
    return 0;
}

static int check_required(const char *key, const unsigned given[3], const unsigned required[3], struct error *err)
{
    if (!given[0] || !required[0] || memcmp(given, required, 3 * sizeof(*given)) == 0)
        return 0;
    return error_set(err, -EINVAL,
                     "the kernel was compiled for a %s of exactly %u,%u,%u; give that, or leave out --%s", key,
                     required[0], required[1], required[2], key);
}

int launch_fit_shape(struct launch *launch, const json_t *json, const struct kernel *kernel, struct error *err)
{
    const unsigned *cluster = launch->cluster[0] ? launch->cluster : kernel->required_cluster;

    if (!json_get_present(json, "block")) {
        if (kernel->required_block[0])
            memcpy(launch->block, kernel->required_block, sizeof(launch->block));
        else if (kernel->most_threads > 0 && kernel->most_threads < launch->block[0])
            launch->block[0] = (unsigned)kernel->most_threads;
    }
    if (check_required("block", launch->block, kernel->required_block, err) < 0 ||
        check_required("cluster", launch->cluster, kernel->required_cluster, err) < 0)
        return err->code;
    for (int axis = 0; axis < 3 && cluster[axis] && !kernel->grid_counts_clusters; axis++) {
        if (!json_get_present(json, "grid"))
            launch->grid[axis] = cluster[axis];
        if (launch->grid[axis] % cluster[axis])
            return error_set(err, -EINVAL, "a grid holds whole clusters; make --grid a multiple of %u,%u,%u",
                             cluster[0], cluster[1], cluster[2]);
    }
    return 0;
}

void launch_fini(struct launch *launch)
{
    VEC_EACH (parameter, &launch->parameters) {
        free(parameter->spec);
        text_fini(&parameter->bytes);
    }
    VEC_EACH (buffer, &launch->buffers) {
        free(buffer->name);
        free(buffer->input);
    }
    VEC_EACH (type, &launch->types)
        free(type->region);
    free(launch->types.at);
    free(launch->captured);
    free(launch->parameters.at);
    free(launch->buffers.at);
    *launch = (struct launch){0};
}
