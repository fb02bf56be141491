/* Saving the memory that a launch can reach: from its parameters and its module's variables, along every pointer.
 */
#pragma once

#include "device/chunks.h"
#include "recorder/peer.h"

#include <stdatomic.h>

struct area {
    struct span span; /* with its wire_object_kind as `to` */
    json_t *buffer;   /* as the file has it; a variable's is begun early, and any other's when it is read */
    bool is_saved;
};

/* Borrows the first three. Owns the rest. */
struct reach {
    struct peer *peer;
    struct chunk_writer *writer;
    int64_t most_bytes;

    int64_t bytes;
    VEC(struct area) areas;                 /* all that the process has, sorted once the search begins */
    span_map map;                           /* the same */
    atomic_bool *is_reached, *is_mentioned; /* for each area, and each of the handles */
    VEC(struct handle) handles;
    json_t *textures;
    char *room;
};

/* Needs reach_fini even when it fails. The error says why the launch can't be captured. */
int reach_save_before(struct reach *reach, const struct text *cubin, const struct text *parameters, size_t count,
                      struct error *err);
int reach_save_after(struct reach *reach, struct error *err);
/* The "buffers" of the launch. */
json_t *reach_buffers(const struct reach *reach);
void reach_fini(struct reach *reach);
