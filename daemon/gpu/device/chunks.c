#include "device/chunks.h"

#include "base/blobs.h"
#include "base/files.h"
#include "base/parallel.h"
#include "base/units.h"

#include <assert.h>
#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

#define MAGIC "ptxwatch launch\n"
#define MOST_INDEX_BYTES (256 * MIB)

enum { VERSION = 1, FASTEST_LEVEL = 1, DIGEST_BYTES = 32 };
/* A row of the table of chunks. */
enum { ROW_OFFSET, ROW_PACKED_BYTES, ROW_BYTES, ROW_PACKED_DIGEST };

struct header {
    char magic[sizeof(MAGIC) - 1];
    uint64_t version;
};

/* The index's digest covers the chunks, whose packed bytes each have a digest in it. */
struct trailer {
    uint64_t index_offset;
    char index_digest[DIGEST_BYTES];
};

static int64_t cell(const json_t *row, size_t column)
{
    return json_integer_value(json_array_get(row, column));
}

static int append(struct chunk_writer *writer, const void *bytes, size_t length, struct error *err)
{
    int rc = files_write_all(writer->fd, bytes, length);

    if (rc == 0) {
        writer->bytes += (int64_t)length;
        return 0;
    }
    /* What was half written is dropped, since a smaller launch may still fit the disk. */
    if (ftruncate(writer->fd, writer->bytes) == 0)
        lseek(writer->fd, writer->bytes, SEEK_SET);
    return error_set(err, rc, "cannot write the launch: %s", strerror(-rc));
}

json_t *chunks_new_data(void)
{
    return json_pack("{s:i,s:[]}", "bytes", 0, "chunks");
}

int chunks_begin(struct chunk_writer *writer, int fd, struct error *err)
{
    struct header header = {.version = VERSION};

    *writer = (struct chunk_writer){.fd = fd, .table = json_object()};
    memcpy(header.magic, MAGIC, sizeof(header.magic));
    return append(writer, &header, sizeof(header), err);
}

struct packing {
    const struct chunk *chunk;
    const json_t *table;
    struct digest digest, packed_digest;
    char *packed; /* NULL when the file has it */
    size_t packed_length;
};

static char *pack(const char *bytes, size_t length, size_t *packed_length)
{
    size_t room = ZSTD_compressBound(length);
    char *packed = xrealloc(NULL, room);

    *packed_length = ZSTD_compress(packed, room, bytes, length, FASTEST_LEVEL);
    if (ZSTD_isError(*packed_length)) /* The buffer has zstd's worst-case size, so only memory can have run out. */
        abort();
    return packed;
}

static void pack_chunk(void *packings, size_t index)
{
    struct packing *packing = (struct packing *)packings + index;

    packing->digest = blobs_digest(packing->chunk->bytes, packing->chunk->length);
    if (json_object_get(packing->table, packing->digest.hex))
        return;
    packing->packed = pack(packing->chunk->bytes, packing->chunk->length, &packing->packed_length);
    packing->packed_digest = blobs_digest(packing->packed, packing->packed_length);
}

static int append_chunk(struct chunk_writer *writer, const char *digest, const char *packed, size_t packed_length,
                        int64_t length, const char *packed_digest, struct error *err)
{
    int64_t offset = writer->bytes;

    if (append(writer, packed, packed_length, err) < 0)
        return err->code;
    return json_object_set_new(
        writer->table, digest,
        json_pack("[I,I,I,s]", (json_int_t)offset, (json_int_t)packed_length, (json_int_t)length, packed_digest));
}

int chunks_put_batch(struct chunk_writer *writer, const struct chunk *chunks, size_t count, struct error *err)
{
    struct packing packings[CHUNKS_IN_BATCH];
    int rc = 0;

    assert(count <= CHUNKS_IN_BATCH);
    for (size_t i = 0; i < count; i++)
        packings[i] = (struct packing){.chunk = &chunks[i], .table = writer->table};
    parallel_for(count, pack_chunk, packings);
    for (struct packing *packing = packings; packing < packings + count; packing++) {
        json_t *data = packing->chunk->data;
        int64_t length = (int64_t)packing->chunk->length;

        if (rc == 0 && !json_object_get(writer->table, packing->digest.hex))
            rc = append_chunk(writer, packing->digest.hex, packing->packed, packing->packed_length, length,
                              packing->packed_digest.hex, err);
        json_array_append_new(json_object_get(data, "chunks"), json_string(packing->digest.hex));
        json_object_set_new(data, "bytes", json_integer(json_get_integer(data, "bytes") + length));
        free(packing->packed);
    }
    return rc;
}

json_t *chunks_put(struct chunk_writer *writer, const char *bytes, size_t length, struct error *err)
{
    json_auto_t *data = chunks_new_data();

    for (size_t offset = 0; offset < length; offset += CHUNK_BYTES) {
        struct chunk chunk = {bytes + offset, length - offset < CHUNK_BYTES ? length - offset : CHUNK_BYTES, data};

        if (chunks_put_batch(writer, &chunk, 1, err) < 0)
            return NULL;
    }
    return json_incref(data);
}

int64_t chunks_collect(const struct chunk_writer *writer, const json_t *json, json_t *digests)
{
    int64_t bytes = 0;
    const char *key;
    json_t *value;

    JSON_EACH (item, json_object_get(json, "chunks")) {
        const char *digest = json_string_value(item);

        if (!json_object_get(digests, digest))
            bytes += cell(json_object_get(writer->table, digest), ROW_PACKED_BYTES);
        json_object_set_new(digests, digest, json_true());
    }
    JSON_EACH (item, json)
        bytes += chunks_collect(writer, item, digests);
    json_object_foreach ((json_t *)json, key, value)
        bytes += chunks_collect(writer, value, digests);
    return bytes;
}

int chunks_copy(struct chunk_writer *to, const struct chunk_writer *from, const json_t *digests, struct error *err)
{
    AUTO_FREE char *packed = xrealloc(NULL, ZSTD_compressBound(CHUNK_BYTES));
    const char *digest;
    json_t *row;

    json_object_foreach (from->table, digest, row) {
        size_t length = (size_t)cell(row, ROW_PACKED_BYTES);

        if (!json_object_get(digests, digest))
            continue;
        if (pread(from->fd, packed, length, cell(row, ROW_OFFSET)) != (ssize_t)length)
            return error_from_errno(err, "cannot read back what was captured");
        if (append_chunk(to, digest, packed, length, cell(row, ROW_BYTES),
                         json_string_value(json_array_get(row, ROW_PACKED_DIGEST)), err) < 0)
            return err->code;
    }
    return 0;
}

int chunks_finish(struct chunk_writer *writer, json_t *index, struct error *err)
{
    struct trailer trailer = {.index_offset = (uint64_t)writer->bytes};
    size_t length;

    if (!json_object_get(index, "chunks"))
        json_object_set(index, "chunks", writer->table);
    AUTO_FREE char *text = json_dumps(index, JSON_COMPACT | JSON_NUMBER_STYLE);
    AUTO_FREE char *packed = pack(text, strlen(text), &length);
    memcpy(trailer.index_digest, blobs_digest(packed, length).hex, DIGEST_BYTES);
    return append(writer, packed, length, err) < 0 ? err->code : append(writer, &trailer, sizeof(trailer), err);
}

void chunks_writer_fini(struct chunk_writer *writer)
{
    json_decref(writer->table);
    writer->table = NULL;
}

int chunks_damaged(struct error *err)
{
    return error_set(err, -EINVAL, "the file is truncated or damaged; copy or capture it again");
}

static json_t *read_index(const char *packed, size_t length, const char *digest)
{
    unsigned long long bytes = ZSTD_getFrameContentSize(packed, length);

    if (memcmp(blobs_digest(packed, length).hex, digest, DIGEST_BYTES) != 0 || bytes > MOST_INDEX_BYTES)
        return NULL;
    AUTO_FREE char *text = xrealloc(NULL, bytes);
    return ZSTD_decompress(text, bytes, packed, length) == bytes ? json_loadb(text, bytes, 0, NULL) : NULL;
}

struct checking {
    const char *bytes;
    VEC(const json_t *) rows;
    atomic_bool is_damaged;
};

static void check_row(void *context, size_t index)
{
    struct checking *checking = context;
    const json_t *row = checking->rows.at[index];

    if (!equals(blobs_digest(checking->bytes + cell(row, ROW_OFFSET), (size_t)cell(row, ROW_PACKED_BYTES)).hex,
                json_string_value(json_array_get(row, ROW_PACKED_DIGEST))))
        checking->is_damaged = true;
}

/* Chunks don't overlap, so together they are no longer than the file, and neither is the work. */
static bool are_chunks_whole(const struct chunk_reader *reader, int64_t end)
{
    struct checking checking = {.bytes = reader->bytes};
    int64_t left = end;
    const char *digest;
    json_t *row;

    json_object_foreach (json_object_get(reader->index, "chunks"), digest, row) {
        int64_t offset = cell(row, ROW_OFFSET), length = cell(row, ROW_PACKED_BYTES);

        if (offset < 0 || length <= 0 || length > left || offset > end - length)
            checking.is_damaged = true;
        else
            left -= length;
        VEC_PUSH(&checking.rows, row);
    }
    if (!checking.is_damaged)
        parallel_for(checking.rows.count, check_row, &checking);
    free(checking.rows.at);
    return !checking.is_damaged;
}

int chunks_open(struct chunk_reader *reader, const char *bytes, size_t length, struct error *err)
{
    struct trailer trailer;
    struct header header;

    *reader = (struct chunk_reader){bytes, length, NULL};
    if (length < sizeof(header.magic) || memcmp(bytes, MAGIC, sizeof(header.magic)) != 0)
        return error_set(err, -EINVAL, "this is no launch; give a file that `ptxwatch capture` wrote");
    if (length < sizeof(header) + sizeof(trailer))
        return chunks_damaged(err);
    size_t end = length - sizeof(trailer);
    memcpy(&header, bytes, sizeof(header));
    memcpy(&trailer, bytes + end, sizeof(trailer));
    if (header.version != VERSION)
        return error_set(
            err, -EINVAL,
            "the file has format %llu, and this ptxwatch reads format %d; use a newer one, or capture again",
            (unsigned long long)header.version, VERSION);
    if (trailer.index_offset <= end)
        reader->index = read_index(bytes + trailer.index_offset, end - trailer.index_offset, trailer.index_digest);
    if (reader->index && are_chunks_whole(reader, (int64_t)trailer.index_offset))
        return 0;
    json_decref(reader->index);
    reader->index = NULL;
    return chunks_damaged(err);
}

size_t chunks_count(const json_t *data)
{
    return json_array_size(json_object_get(data, "chunks"));
}

size_t chunks_length(const json_t *data, size_t index)
{
    size_t left = (size_t)json_get_integer(data, "bytes") - index * CHUNK_BYTES;

    return left < CHUNK_BYTES ? left : CHUNK_BYTES;
}

const char *chunks_digest(const json_t *data, size_t index)
{
    return json_string_value(json_array_get(json_object_get(data, "chunks"), index));
}

static const json_t *row_of(const struct chunk_reader *reader, const json_t *data, size_t index)
{
    return json_object_get(json_object_get(reader->index, "chunks"), chunks_digest(data, index));
}

int64_t chunks_check_data(const struct chunk_reader *reader, const json_t *data)
{
    int64_t bytes = json_get_integer(data, "bytes");

    if (bytes <= 0 || (size_t)(bytes - 1) / CHUNK_BYTES + 1 != chunks_count(data))
        return -1;
    for (size_t i = 0; i < chunks_count(data); i++)
        if (cell(row_of(reader, data, i), ROW_BYTES) != (int64_t)chunks_length(data, i))
            return -1;
    return bytes;
}

int chunks_get(const struct chunk_reader *reader, const json_t *data, size_t index, char *to, struct error *err)
{
    const json_t *row = row_of(reader, data, index);
    size_t length = chunks_length(data, index);

    if (ZSTD_decompress(to, length, reader->bytes + cell(row, ROW_OFFSET), (size_t)cell(row, ROW_PACKED_BYTES)) !=
        length)
        return chunks_damaged(err);
    return 0;
}

int chunks_get_all(const struct chunk_reader *reader, const json_t *data, struct text *to, struct error *err)
{
    AUTO_FREE char *chunk = xrealloc(NULL, CHUNK_BYTES);

    for (size_t i = 0; i < chunks_count(data); i++) {
        if (chunks_get(reader, data, i, chunk, err) < 0)
            return err->code;
        text_add(to, chunk, chunks_length(data, i));
    }
    return 0;
}
