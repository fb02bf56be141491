/* Fuzzes the reader of captured launches. Digests would stop nearly every change, so an index is also given right
 * ones. */
#include "base/blobs.h"
#include "device/regions.h"
#include "fuzz.h"
#include "nvcc/globals.h"

#include <zstd.h>

enum { TRAILER_BYTES = 40 };

static void use_launch(const struct chunk_reader *reader, const struct captured_launch *launch)
{
    AUTO_TEXT struct text code = {0};
    global_list globals = {0};
    struct regions regions;
    span_map map = {0};
    struct error err;

    chunks_get_all(reader, launch->code, &code, &err);
    globals_read(&code, &globals);
    globals_free(&globals);
    VEC_EACH (buffer, &launch->buffers)
        VEC_PUSH(&map, (struct span){buffer->address, buffer->bytes, buffer->address + 4096});
    regions_init(&regions, launch, &map, &(struct launch){.rtol = 1e-4});
    VEC_EACH (buffer, &launch->buffers) {
        AUTO_TEXT struct text before = {0}, after = {0};

        if (chunks_get_all(reader, buffer->before, &before, &err) < 0 ||
            chunks_get_all(reader, buffer->after, &after, &err) < 0)
            continue;
        relocation_apply(&map, before.data, before.length);
        regions_compare(&regions, buffer->address, before.data, after.data, before.data, before.length);
    }
    json_decref(regions_verdict(&regions));
    regions_fini(&regions);
    free(map.at);
}

static void use_file(const char *bytes, size_t length)
{
    struct captured captured;
    struct error err;

    if (captured_read(&captured, bytes, length, &err) == 0)
        VEC_EACH (launch, &captured.launches)
            use_launch(&captured.reader, launch);
    captured_fini(&captured);
}

/* The input is a file, or a file's header and chunks followed by its index as plain text. */
static void fuzz(const char *bytes, size_t length)
{
    const char *index = memmem(bytes, length, "{\"written_by\"", strlen("{\"written_by\""));
    AUTO_TEXT struct text file = {0};

    use_file(bytes, length);
    if (!index)
        return;
    uint64_t offset = (uint64_t)(index - bytes);
    size_t room = ZSTD_compressBound(length);
    AUTO_FREE char *packed = xrealloc(NULL, room);
    size_t packed_length = ZSTD_compress(packed, room, index, length - offset, 1);
    text_add(&file, bytes, offset);
    text_add(&file, packed, packed_length);
    text_add(&file, (const char *)&offset, sizeof(offset));
    text_add(&file, blobs_digest(packed, packed_length).hex, TRAILER_BYTES - sizeof(offset));
    use_file(file.data, file.length);
}
