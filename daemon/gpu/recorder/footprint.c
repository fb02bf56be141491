#include "recorder/footprint.h"

#include "base/blobs.h"
#include "base/parallel.h"
#include "base/units.h"
#include "device/textures.h"
#include "nvcc/globals.h"

#include <errno.h>
#include <string.h>

/* No GPU's memory lies below this, and asking the driver of every small number would be slow. */
#define LEAST_ADDRESS (UINT64_C(1) << 32)

static uint64_t word_at(const char *bytes, size_t offset)
{
    uint64_t word;

    memcpy(&word, bytes + offset, sizeof(word));
    return word;
}

static bool overlaps_any(const struct footprint *footprint, struct wire_range range)
{
    VEC_EACH (area, &footprint->areas)
        if (area->span.from < range.address + range.bytes && range.address < area->span.from + area->span.bytes)
            return true;
    return false;
}

/* Mappings that adjoin are one buffer to a kernel, as in an allocator that grows. */
static void add_allocations(struct footprint *footprint)
{
    VEC_EACH (span, &footprint->peer->allocations) {
        struct span *last = footprint->areas.count ? &footprint->areas.at[footprint->areas.count - 1].span : NULL;

        if (last && last->to == WIRE_MAPPED_MEMORY && span->to == WIRE_MAPPED_MEMORY &&
            last->from + last->bytes == span->from)
            last->bytes += span->bytes;
        else
            VEC_PUSH(&footprint->areas, (struct area){.span = *span});
    }
}

static json_t *initial_digests(const struct global *global)
{
    AUTO_FREE char *zeros = global->initial ? NULL : xcalloc(CHUNK_BYTES, 1);
    json_t *digests = json_array();

    for (size_t offset = 0; offset < global->bytes; offset += CHUNK_BYTES) {
        size_t length = global->bytes - offset < CHUNK_BYTES ? global->bytes - offset : CHUNK_BYTES;

        json_array_append_new(digests,
                              json_string(blobs_digest(zeros ? zeros : global->initial + offset, length).hex));
    }
    return digests;
}

/* A variable's "initial" holds the digests of its initial value at first, and a boolean once it has been read. */
static void add_variables(struct footprint *footprint, const struct text *cubin)
{
    global_list globals = {0};
    struct wire_range range;

    globals_read(cubin, &globals);
    VEC_EACH (global, &globals) {
        if (!peer_ask(footprint->peer, WIRE_VARIABLE, 0, global->symbol, strlen(global->symbol) + 1, &range,
                      sizeof(range)) ||
            range.bytes != global->bytes || overlaps_any(footprint, range))
            continue;
        json_t *buffer = json_pack("{s:s,s:o,s:o}", "place", "variable", "symbol", json_of_string(global->symbol),
                                   "initial", global->holds_code ? json_true() : initial_digests(global));
        VEC_PUSH(&footprint->areas,
                 (struct area){{range.address, range.bytes, WIRE_DEVICE_MEMORY}, .buffer = buffer});
    }
    globals_free(&globals);
}

/* Memory whose allocation the library didn't see, such as another process's or a graph's. */
static void add_unannounced(struct footprint *footprint, const struct text *parameter)
{
    struct wire_range range;

    for (size_t offset = 0; offset + sizeof(uint64_t) <= parameter->length; offset += sizeof(uint64_t)) {
        uint64_t word = word_at(parameter->data, offset);

        if (word >= LEAST_ADDRESS && !relocation_find(&footprint->peer->allocations, word) &&
            peer_ask(footprint->peer, WIRE_RANGE, word, NULL, 0, &range, sizeof(range)) && range.bytes &&
            !overlaps_any(footprint, range))
            VEC_PUSH(&footprint->areas, (struct area){.span = {range.address, range.bytes, WIRE_DEVICE_MEMORY}});
    }
}

/* For areas and handles, which both begin with the number that orders them. */
static int by_value(const void *a, const void *b)
{
    return (word_at(a, 0) > word_at(b, 0)) - (word_at(a, 0) < word_at(b, 0));
}

/* Marks the areas that these bytes point to, and the handles that they may hold. Several threads may call it. */
static void follow_pointers(struct footprint *footprint, const char *bytes, size_t length)
{
    const struct span *span;
    uint64_t pointer;

    for (size_t offset = 0; (span = relocation_next(&footprint->map, bytes, length, &offset, &pointer));
         offset += sizeof(pointer))
        if (!footprint->is_pointed_to[span - footprint->map.at])
            footprint->is_pointed_to[span - footprint->map.at] = true;
    uint64_t most_handle = footprint->handles.count ? footprint->handles.at[footprint->handles.count - 1].value : 0;
    for (size_t offset = 0; most_handle && offset + sizeof(uint64_t) <= length; offset += sizeof(uint64_t)) {
        uint64_t word = word_at(bytes, offset);

        for (size_t i = 0; word - 1 < most_handle && i < footprint->handles.count; i++)
            if (footprint->handles.at[i].value == word && !footprint->is_mentioned[i])
                footprint->is_mentioned[i] = true;
    }
}

struct batch {
    struct footprint *footprint;
    struct chunk chunks[CHUNKS_IN_BATCH];
    size_t count;
    bool follows_pointers;
};

static void follow_chunk(void *context, size_t index)
{
    struct batch *batch = context;

    follow_pointers(batch->footprint, batch->chunks[index].bytes, batch->chunks[index].length);
}

static int flush(struct batch *batch, struct error *err)
{
    size_t count = batch->count;

    batch->count = 0;
    if (batch->follows_pointers)
        parallel_for(count, follow_chunk, batch);
    return chunks_put_batch(batch->footprint->writer, batch->chunks, count, err);
}

/* Sets the buffer's `key` to its data, which is whole once the batch has been flushed. */
static int save_area(struct batch *batch, const struct area *area, const char *key, struct error *err)
{
    json_t *data = chunks_new_data();

    json_object_set_new(area->buffer, key, data);
    for (uint64_t offset = 0; offset < area->span.bytes; offset += CHUNK_BYTES) {
        uint64_t length = area->span.bytes - offset < CHUNK_BYTES ? area->span.bytes - offset : CHUNK_BYTES;
        char *bytes = batch->footprint->batch_bytes + batch->count * CHUNK_BYTES;

        if (!peer_ask(batch->footprint->peer, WIRE_READ, area->span.from + offset, &length, sizeof(length), bytes,
                      length))
            return error_set(err, -EIO, "the memory at 0x%llx can't be read", (unsigned long long)area->span.from);
        batch->chunks[batch->count++] = (struct chunk){bytes, length, data};
        if (batch->count == CHUNKS_IN_BATCH && flush(batch, err) < 0)
            return err->code;
    }
    return 0;
}

static int count_bytes(struct footprint *footprint, uint64_t bytes, struct error *err)
{
    footprint->bytes += (int64_t)bytes;
    if (footprint->bytes <= footprint->most_bytes)
        return 0;
    return error_set(err, -EFBIG, "it reaches at least %s of memory; raise --max-size, which is %s",
                     units_size(footprint->bytes).text, units_size(footprint->most_bytes).text);
}

static int save_texture(struct footprint *footprint, uint64_t handle, struct error *err)
{
    struct wire_texture described;

    if (!peer_ask(footprint->peer, WIRE_TEXTURE, handle, NULL, 0, &described, sizeof(described)))
        return 0; /* A reset has destroyed it. */
    json_t *texture = textures_describe(handle, &described);
    if (json_array_append_new(footprint->textures, texture) < 0)
        return error_set(err, -ENOTSUP,
                         "it may use a texture with mipmaps or a packed format, which can't be captured");
    uint64_t row_bytes = (uint64_t)textures_row_bytes(texture), bytes = (uint64_t)textures_array_bytes(texture);
    const struct span *span = relocation_find(&footprint->map, (uint64_t)json_get_integer(texture, "address"));
    if (span) {
        footprint->is_pointed_to[span - footprint->map.at] = true;
        return 0;
    }
    if (count_bytes(footprint, bytes, err) < 0)
        return err->code;
    AUTO_FREE char *texels = xrealloc(NULL, bytes);
    if (!bytes || !peer_ask(footprint->peer, WIRE_TEXELS, handle, &row_bytes, sizeof(row_bytes), texels, bytes))
        return error_set(err, -EIO, "a texture that it may use can't be read");
    return json_object_set_new(texture, "texels", chunks_put(footprint->writer, texels, bytes, err)) < 0 ? err->code
                                                                                                         : 0;
}

/* An allocation may be gone without a note, after a reset. A stale pointer to it then leads to nothing. */
static bool is_readable(const struct footprint *footprint, const struct area *area)
{
    char byte;

    return peer_ask(footprint->peer, WIRE_READ, area->span.from, &(uint64_t){1}, sizeof(uint64_t), &byte, 1);
}

/* Saves what the memory saved so far points to. Returns how many areas and textures were new, or an error. */
static int save_next_level(struct footprint *footprint, bool *has_texture, struct error *err)
{
    struct batch batch = {footprint, .follows_pointers = true};
    VEC(struct area *) new = {0};
    int rc = 0, textures = 0;

    for (size_t i = 0; i < footprint->handles.count && rc == 0; i++) {
        if (footprint->is_mentioned[i] && !has_texture[i] && footprint->handles.at[i].kind == WIRE_TEXTURE_OBJECT) {
            has_texture[i] = true;
            textures++;
            rc = save_texture(footprint, footprint->handles.at[i].value, err);
        }
    }
    for (size_t i = 0; i < footprint->areas.count && rc == 0; i++) {
        struct area *area = &footprint->areas.at[i];

        if (footprint->is_pointed_to[i] && !area->is_saved && is_readable(footprint, area)) {
            VEC_PUSH(&new, area);
            rc = count_bytes(footprint, area->span.bytes, err);
        }
    }
    for (size_t i = 0; i < new.count &&rc == 0; i++) {
        struct area *area = new.at[i];

        if (!area->buffer)
            area->buffer = json_pack("{s:s}", "place", area->span.to == WIRE_HOST_MEMORY ? "host" : "device");
        json_object_set_new(area->buffer, "address", json_integer((json_int_t)area->span.from));
        area->is_saved = true;
        rc = save_area(&batch, area, "before", err);
    }
    free(new.at);
    return rc < 0 || flush(&batch, err) < 0 ? err->code : (int)new.count + textures;
}

static int by_handle_of(const void *a, const void *b)
{
    int64_t left = json_get_integer(*(json_t *const *)a, "handle"),
            right = json_get_integer(*(json_t *const *)b, "handle");

    return (left > right) - (left < right);
}

int footprint_save_before(struct footprint *footprint, const struct text *cubin, const struct text *parameters,
                          size_t count, struct error *err)
{
    add_allocations(footprint);
    add_variables(footprint, cubin);
    for (size_t i = 0; i < count; i++)
        add_unannounced(footprint, &parameters[i]);
    VEC_EACH (handle, &footprint->peer->handles)
        VEC_PUSH(&footprint->handles, *handle);
    VEC_SORT(&footprint->areas, by_value);
    VEC_SORT(&footprint->handles, by_value);
    footprint->is_pointed_to = xcalloc(footprint->areas.count, sizeof(atomic_bool));
    footprint->is_mentioned = xcalloc(footprint->handles.count, sizeof(atomic_bool));
    footprint->textures = json_array();
    footprint->batch_bytes = xrealloc(NULL, (size_t)CHUNKS_IN_BATCH * CHUNK_BYTES);
    VEC_EACH (area, &footprint->areas) {
        footprint->is_pointed_to[footprint->map.count] = area->buffer != NULL;
        VEC_PUSH(&footprint->map, area->span);
    }
    for (size_t i = 0; i < count; i++)
        follow_pointers(footprint, parameters[i].data, parameters[i].length);
    for (size_t i = 0; i < footprint->handles.count; i++)
        if (footprint->is_mentioned[i] && footprint->handles.at[i].kind == WIRE_SURFACE)
            return error_set(err, -ENOTSUP, "a parameter may be a surface object, which can't be captured");

    AUTO_FREE bool *has_texture = xcalloc(footprint->handles.count, sizeof(bool));
    int found;
    while ((found = save_next_level(footprint, has_texture, err)) > 0)
        continue;
    json_sort(footprint->textures, by_handle_of);
    VEC_EACH (area, &footprint->areas) {
        const json_t *initial = json_object_get(area->buffer, "initial");

        if (json_is_array(initial))
            json_object_set_new(area->buffer, "initial",
                                json_boolean(json_equal(
                                    initial, json_object_get(json_object_get(area->buffer, "before"), "chunks"))));
    }
    return found;
}

int footprint_save_after(struct footprint *footprint, struct error *err)
{
    struct batch batch = {.footprint = footprint};

    VEC_EACH (area, &footprint->areas)
        if (area->is_saved && save_area(&batch, area, "after", err) < 0)
            return err->code;
    return flush(&batch, err);
}

json_t *footprint_buffers(const struct footprint *footprint)
{
    json_t *buffers = json_array();

    VEC_EACH (area, &footprint->areas)
        if (area->is_saved)
            json_array_append(buffers, area->buffer);
    return buffers;
}

void footprint_fini(struct footprint *footprint)
{
    VEC_EACH (area, &footprint->areas)
        json_decref(area->buffer);
    free(footprint->areas.at);
    free(footprint->map.at);
    free(footprint->handles.at);
    free(footprint->is_pointed_to);
    free(footprint->is_mentioned);
    free(footprint->batch_bytes);
    json_decref(footprint->textures);
}
