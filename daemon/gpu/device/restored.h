/* A captured launch's memory, put back on the GPU. */
#pragma once

#include "base/blobs.h"
#include "device/bench.h"
#include "device/regions.h"
#include "nvcc/images.h"

/* Buffers of one place lie in one allocation, between guards. */
struct arena {
    CUdeviceptr allocation, start;
    uint64_t bytes;
};

/* A variable that the captured launch didn't write, as the replayed code initialises it. */
struct untouched {
    const char *symbol;
    CUdeviceptr address;
    size_t bytes;
    struct digest digest;
};

/* Borrows what it points to. Owns the rest, on the host and on the GPU. */
struct restored {
    struct bench *bench; /* with its module loaded */
    const image_list *images;
    const struct chunk_reader *reader;
    const struct captured_launch *captured;
    bool is_flat; /* only parameters and variables hold pointers, whatever a buffer's numbers look like */

    span_map map; /* a span for each buffer; `to` is 0 for a variable that the replayed code lacks */
    struct arena arenas[PLACE_VARIABLE];
    VEC(struct untouched) untouched;
    CUdeviceptr spares; /* copies of the inputs that the launch overwrites */
    struct strings parameters;
    struct regions regions;
    _Atomic size_t inner_pointers; /* how many were moved inside buffers */
};

/* Uploads the inputs, and gives the bench its parameters and what to restore. Needs restored_fini even on failure.
 */
int restored_set_up(struct restored *restored, struct error *err);
/* Gives the verdict on what the memory now holds, and a digest of that. */
json_t *restored_judge(struct restored *restored, uint64_t *digest, struct error *err);
/* Only the digest. */
int restored_digest(struct restored *restored, uint64_t *digest, struct error *err);
/* Writes each variable, and what each pointer of the parameters leads to, as far as its allocation goes. */
int restored_dump(const struct restored *restored, const char *folder, struct error *err);
void restored_fini(struct restored *restored);
