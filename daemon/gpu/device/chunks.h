/*
 * The container of a captured launch: compressed chunks, each named by the digest of its content, and an index in
 * JSON. docs/launch-format.md describes it. In the index, data is {"bytes": N, "chunks": [DIGEST...]}.
 */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* Every chunk of some data but its last has this size. A batch of them is what the cores share at a time. */
enum { CHUNK_BYTES = 1 << 20, CHUNKS_IN_BATCH = 32 };

/* Owns its JSON, and borrows `fd`. */
struct chunk_writer {
    int fd;
    int64_t bytes;
    json_t *table;
};

struct chunk {
    const char *bytes;
    size_t length;
    json_t *data; /* which it continues; see chunks_new_data */
};

json_t *chunks_new_data(void);
/* Needs chunks_writer_fini even when it fails. */
int chunks_begin(struct chunk_writer *writer, int fd, struct error *err);
/* Writes those of a batch that are new, and adds each to its data. */
int chunks_put_batch(struct chunk_writer *writer, const struct chunk *chunks, size_t count, struct error *err);
/* Gives the data, or NULL. */
json_t *chunks_put(struct chunk_writer *writer, const char *bytes, size_t length, struct error *err);
/* Adds to `digests`, as keys, the chunks of all data anywhere in `json`. Returns what the new ones take in the
 * file. */
int64_t chunks_collect(const struct chunk_writer *writer, const json_t *json, json_t *digests);
int chunks_copy(struct chunk_writer *to, const struct chunk_writer *from, const json_t *digests, struct error *err);
/* Adds the table of chunks to `index`, and ends the file with it. */
int chunks_finish(struct chunk_writer *writer, json_t *index, struct error *err);
void chunks_writer_fini(struct chunk_writer *writer);

/* Borrows its bytes, and owns the index. Several threads may read at once. */
struct chunk_reader {
    const char *bytes;
    size_t length;
    json_t *index;
};

/* Checks every byte of the file. The index is NULL when it fails. */
int chunks_open(struct chunk_reader *reader, const char *bytes, size_t length, struct error *err);
/* The data's size, or -1 unless the file has all its chunks, in the right sizes. The rest take only such data. */
int64_t chunks_check_data(const struct chunk_reader *reader, const json_t *data);
size_t chunks_count(const json_t *data);
size_t chunks_length(const json_t *data, size_t index);
const char *chunks_digest(const json_t *data, size_t index);
int chunks_get(const struct chunk_reader *reader, const json_t *data, size_t index, char *to, struct error *err);
int chunks_get_all(const struct chunk_reader *reader, const json_t *data, struct text *to, struct error *err);
int chunks_damaged(struct error *err);
