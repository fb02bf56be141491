#include "device/regions.h"

#include "device/compare.h"
#include "device/signature.h"
#include "nvcc/demangle.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#define LEAST_LIKELY_FLOAT 0x1p-100
/* Any change of a 32-bit value looks small when it is read as the lower half of a double. */
#define DOUBLE_ROUNDING 1e-13

static const struct number_type *type_named(const char *name)
{
    return values_type_named(name, strlen(name));
}

/* A --type that names this region comes first, then the kernel's signature, then a --type without a name. */
static const struct number_type *choose_type(const struct launch *options, const char *name,
                                             const struct number_type *declared)
{
    const struct number_type *type = declared;

    VEC_EACH (given, &options->types)
        if (equals(given->region, name))
            return given->type;
    VEC_EACH (given, &options->types)
        type = !type && !given->region ? given->type : type;
    return type;
}

static void add_region(struct regions *regions, const struct launch *options, struct region region)
{
    region.type = choose_type(options, region.name, region.type);
    VEC_PUSH(&regions->list, region);
}

static void add_parameters(struct regions *regions, const struct captured_launch *captured, const span_map *map,
                           const struct launch *options)
{
    for (size_t i = 0; i < captured->parameters.count; i++) {
        const struct text *bytes = &captured->parameters.at[i];
        bool is_pointer = bytes->length == sizeof(uint64_t);
        const struct span *span;
        uint64_t pointer;

        for (size_t offset = 0; (span = relocation_next(map, bytes->data, bytes->length, &offset, &pointer));
             offset += sizeof(pointer))
            if (pointer < span->from + span->bytes)
                add_region(
                    regions, options,
                    (struct region){is_pointer ? xformat("arg%zu", i) : xformat("arg%zu+%zu", i, offset), true,
                                    is_pointer ? signature_pointee(captured->symbol, i, captured->parameters.count)
                                               : NULL,
                                    pointer, span->from + span->bytes, .typed_end = 0});
    }
}

/* Of several regions at one address only the last is compared, so named ones sort last, and the first parameter's
 * after the others. */
static int by_address(const void *left, const void *right)
{
    const struct region *a = left, *b = right;

    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    return a->is_named != b->is_named ? a->is_named - b->is_named : strverscmp(b->name, a->name);
}

void regions_init(struct regions *regions, const struct captured_launch *captured, const span_map *map,
                  const struct launch *options)
{
    *regions = (struct regions){.map = map, .rtol = options->rtol, .lock = PTHREAD_MUTEX_INITIALIZER};
    VEC_EACH (buffer, &captured->buffers)
        add_region(regions, options,
                   (struct region){buffer->symbol ? demangle_comparable(buffer->symbol)
                                                  : xformat("0x%llx", (unsigned long long)buffer->address),
                                   buffer->symbol != NULL, NULL, buffer->address, buffer->address + buffer->bytes,
                                   .typed_end = 0});
    add_parameters(regions, captured, map, options);
    VEC_SORT(&regions->list, by_address);
    for (size_t i = 0; i < regions->list.count; i++) {
        struct region *region = &regions->list.at[i], *next = i + 1 < regions->list.count ? region + 1 : NULL;

        if (next && next->address < region->end)
            region->end = next->address;
        /* When two pointers to one address have different types, its type is unknown. */
        if (next && next->address == region->address && region->is_named && region->type != next->type)
            next->type = choose_type(options, next->name, NULL);
        region->typed_end =
            region->type && region->address % region->type->bytes == 0 ? region->end : region->address;
    }
}

void regions_fini(struct regions *regions)
{
    VEC_EACH (region, &regions->list)
        free(region->name);
    free(regions->list.at);
    *regions = (struct regions){0};
}

static bool has_region(const struct captured_launch *launch, const char *name)
{
    struct regions regions;
    span_map map = {0};
    bool is_found = false;

    VEC_EACH (buffer, &launch->buffers)
        VEC_PUSH(&map, (struct span){buffer->address, buffer->bytes, 0});
    regions_init(&regions, launch, &map, &(struct launch){0});
    VEC_EACH (region, &regions.list)
        is_found |= equals(region->name, name);
    regions_fini(&regions);
    free(map.at);
    return is_found;
}

int regions_check_types(const struct captured *captured, const struct launch *options, struct error *err)
{
    VEC_EACH (given, &options->types) {
        bool is_found = !given->region;

        VEC_EACH (launch, &captured->launches)
            is_found = is_found || has_region(launch, given->region);
        if (!is_found)
            return error_set(
                err, -EINVAL,
                "--type: no launch has a pointer or variable %.100s; `run --launch` names those that are written",
                given->region);
    }
    return 0;
}

/* The first region that ends after the address. */
static size_t find_region(const struct regions *regions, uint64_t address)
{
    size_t low = 0, high = regions->list.count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (regions->list.at[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void regions_note_pointer(struct regions *regions, uint64_t pointer)
{
    size_t index = find_region(regions, pointer);
    struct region *region = index < regions->list.count ? &regions->list.at[index] : NULL;

    if (!region || !region->type || pointer <= region->address)
        return;
    pthread_mutex_lock(&regions->lock);
    if (pointer < region->typed_end)
        region->typed_end = pointer;
    pthread_mutex_unlock(&regions->lock);
}

/* A run of values of one type, from the same place in all three copies. */
struct piece {
    const struct number_type *type;
    uint64_t address;
    const char *before, *expected, *actual;
    size_t count;
};

/* Only what the launch wrote counts: the rest of an allocation may hold anything. */
static double typical_size(const struct piece *piece)
{
    return compare_typical_size(piece->type, piece->before, piece->expected, piece->count);
}

static void count_difference(struct tally *tally, const struct piece *piece, size_t index)
{
    if (tally->differing++)
        return;
    tally->first_address = piece->address + index * piece->type->bytes;
    tally->first_expected = values_get(piece->type, piece->expected, index);
    tally->first_actual = values_get(piece->type, piece->actual, index);
}

static void compare_typed(const struct regions *regions, const struct piece *piece, struct tally *tally)
{
    double typical = values_are_floats(piece->type) ? typical_size(piece) : 0;

    for (size_t i = 0; i < piece->count; i++) {
        double error;

        if (!compare_value(piece->type, piece->expected, piece->actual, i, typical, regions->rtol, &error)) {
            count_difference(tally, piece, i);
            tally->beyond_rounding++;
        }
        tally->largest_error = fmax(tally->largest_error, error);
    }
}

/* Whether all that differs would pass as floats of this type. Integers mostly read as denormals, and don't. */
static bool may_be_rounding(const struct piece *bytes, const char *type_name, double rtol)
{
    struct piece piece = *bytes;

    piece.type = type_named(type_name);
    piece.count = bytes->count / piece.type->bytes;
    size_t whole = piece.count * piece.type->bytes;
    if (piece.address % piece.type->bytes ||
        memcmp(piece.expected + whole, piece.actual + whole, bytes->count - whole) != 0)
        return false;
    double typical = typical_size(&piece), error;
    for (size_t i = 0; i < piece.count; i++)
        if (!compare_value(piece.type, piece.expected, piece.actual, i, typical, rtol, &error) ||
            (error > 0 && fmax(typical, fabs(values_get(piece.type, piece.expected, i))) < LEAST_LIKELY_FLOAT))
            return false;
    return true;
}

static bool has_other_pointer(const struct regions *regions, const struct piece *piece)
{
    uint64_t pointer;

    for (size_t offset = -piece->address % sizeof(pointer);
         relocation_next(regions->map, piece->expected, piece->count, &offset, &pointer); offset += sizeof(pointer))
        if (memcmp(piece->actual + offset, &pointer, sizeof(pointer)) != 0)
            return true;
    return false;
}

static void compare_bytes(const struct regions *regions, const struct piece *piece, struct tally *tally)
{
    for (size_t i = 0; i < piece->count; i++)
        if (piece->expected[i] != piece->actual[i])
            count_difference(tally, piece, i);
    if (has_other_pointer(regions, piece) || !(may_be_rounding(piece, "f32", regions->rtol) ||
                                               may_be_rounding(piece, "f64", fmin(regions->rtol, DOUBLE_ROUNDING))))
        tally->beyond_rounding = tally->differing;
}

static void add_tally(struct tally *sum, const struct tally *part)
{
    if (part->differing && (!sum->differing || part->first_address < sum->first_address)) {
        sum->first_address = part->first_address;
        sum->first_expected = part->first_expected;
        sum->first_actual = part->first_actual;
    }
    sum->written += part->written;
    sum->nans += part->nans;
    sum->differing += part->differing;
    sum->beyond_rounding += part->beyond_rounding;
    sum->largest_error = fmax(sum->largest_error, part->largest_error);
}

void regions_compare(struct regions *regions, uint64_t address, const char *before, const char *expected,
                     const char *actual, size_t length)
{
    for (size_t offset = 0, index = find_region(regions, address); offset < length;) {
        struct region *region = &regions->list.at[index];
        uint64_t at = address + offset, end = region->end < address + length ? region->end : address + length;
        uint64_t typed_end = region->typed_end < end ? region->typed_end : end;
        bool is_typed = typed_end > at && typed_end - at >= region->type->bytes && at % region->type->bytes == 0;
        struct piece piece = {is_typed ? region->type : type_named("u8"),
                              at,
                              before + offset,
                              expected + offset,
                              actual ? actual + offset : NULL,
                              0};
        struct tally tally = {0};

        piece.count = ((is_typed ? typed_end : end) - at) / piece.type->bytes;
        size_t bytes = piece.count * piece.type->bytes;
        tally.written = values_count_changes(piece.type, piece.before, piece.expected, piece.count, &tally.nans);
        if (actual && memcmp(piece.expected, piece.actual, bytes) != 0)
            (is_typed ? compare_typed : compare_bytes)(regions, &piece, &tally);
        pthread_mutex_lock(&regions->lock);
        add_tally(&region->tally, &tally);
        pthread_mutex_unlock(&regions->lock);
        offset += bytes;
        index += at + bytes == region->end;
    }
}

static json_t *describe_difference(const struct region *region)
{
    const struct tally *tally = &region->tally;
    unsigned long long count = tally->differing, offset = tally->first_address - region->address;

    if (tally->first_address < region->typed_end)
        return json_sprintf("%llu values of %s differ, such as [%llu]: %.9g instead of %.9g", count, region->name,
                            offset / region->type->bytes, tally->first_actual, tally->first_expected);
    if (tally->beyond_rounding)
        return json_sprintf("%llu bytes of %s differ, from byte %llu on; if it holds floats, say which with --type",
                            count, region->name, offset);
    return json_sprintf(
        "%llu bytes of %s differ, and its type is unknown; as floats they would agree, so say what it "
        "holds, as in --type f32",
        count, region->name);
}

bool regions_agree(const struct regions *regions)
{
    VEC_EACH (region, &regions->list)
        if (region->tally.differing)
            return false;
    return true;
}

json_t *regions_verdict(const struct regions *regions)
{
    const struct region *worst = NULL;
    struct tally sum = {0};

    VEC_EACH (region, &regions->list) {
        add_tally(&sum, &region->tally);
        if (region->tally.differing && (!worst || (region->tally.beyond_rounding && !worst->tally.beyond_rounding)))
            worst = region;
    }
    if (worst)
        return compare_verdict(sum.beyond_rounding ? "wrong" : "unverified", describe_difference(worst),
                               sum.largest_error);
    if (sum.written == sum.nans)
        return compare_verdict(
            "unverified", json_string(sum.written ? "the launch wrote only NaNs" : "the launch changed no memory"),
            0);
    return compare_verdict("verified",
                           sum.largest_error > 0 ? json_sprintf("the outputs agree within %.2g", sum.largest_error)
                                                 : json_string("same outputs"),
                           sum.largest_error);
}

json_t *regions_json(const struct regions *regions)
{
    json_t *outputs = json_array();

    VEC_EACH (region, &regions->list) {
        bool is_typed = region->typed_end > region->address;

        if (region->tally.written)
            json_array_append_new(
                outputs,
                json_pack("{s:o,s:s?,s:I,s:I,s:I}", "name", json_of_string(region->name), "type",
                          is_typed ? region->type->name : NULL, "count",
                          (json_int_t)((region->end - region->address) / (is_typed ? region->type->bytes : 1)),
                          "written", (json_int_t)region->tally.written, "nans", (json_int_t)region->tally.nans));
    }
    return outputs;
}
