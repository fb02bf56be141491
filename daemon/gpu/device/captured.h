/* The launches in a file that `capture` wrote, checked and typed. docs/launch-format.md describes the file. */
#pragma once

#include "device/chunks.h"
#include "nvcc/cubin.h"

enum buffer_place { PLACE_DEVICE, PLACE_HOST, PLACE_VARIABLE };

/* Strings and JSON in these belong to the file's index. */
struct captured_buffer {
    enum buffer_place place;
    const char *symbol; /* of a variable */
    bool is_initial;    /* a variable that the program left as its source has it */
    uint64_t address, bytes;
    const json_t *before, *after; /* data; see chunks.h */
};

struct captured_launch {
    const char *symbol;
    double share;      /* of the program's time on the GPU, for all of this kernel's launches; 0 if unknown */
    double program_us; /* this launch's time there; likewise */
    unsigned grid[3], block[3], cluster[3];
    int64_t shared_bytes;
    int carveout;
    bool is_cooperative;
    const json_t *code, *textures;
    VEC(struct text) parameters;
    VEC(struct captured_buffer) buffers; /* by address, and apart */
};

/* Empty when zeroed. Owns everything in it. */
struct captured {
    struct chunk_reader reader;
    bool is_mapped;
    VEC(struct captured_launch) launches; /* costliest first */
};

/* Both need captured_fini even when they fail. The second borrows the bytes. */
int captured_open(struct captured *captured, const char *path, struct error *err);
int captured_read(struct captured *captured, const char *bytes, size_t length, struct error *err);
void captured_fini(struct captured *captured);

/* Whether `name` means the launch's kernel: as its name, or if it is no kernel's, as a part. NULL means any. */
bool captured_is_named(const struct captured *captured, const struct captured_launch *launch, const char *name);
/* The launch's kernel among those of other code. NULL with -ENOENT, or with -EINVAL when it has other parameters
 * there. */
const struct kernel *captured_find_kernel(const struct captured_launch *launch, const kernel_list *kernels,
                                          struct error *err);
/* The costliest launch that `name` means and, unless there are none, whose kernel is among `kernels`. */
const struct captured_launch *captured_choose(const struct captured *captured, const char *name,
                                              const kernel_list *kernels, struct error *err);
bool captured_is_written(const struct captured_buffer *buffer, size_t chunk);
