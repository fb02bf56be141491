/*
 * A launch's footprint is all the memory that it can get at: its module's variables, and whatever those or its
 * parameters point to, through any chain of pointers. This finds that memory, and saves it before and after the
 * launch.
 */
#pragma once

#include "device/chunks.h"
#include "recorder/peer.h"

#include <stdatomic.h>

/* An allocation or a variable of the program. */
struct area {
    struct span span; /* with its wire_object_kind as `to` */
    json_t *buffer;   /* its entry in the launch's "buffers"; NULL for an allocation that hasn't been read */
    bool is_saved;
};

/* Borrows the peer and the writer. Owns the rest. */
struct footprint {
    struct peer *peer;
    struct chunk_writer *writer;
    int64_t most_bytes;

    int64_t bytes;
    VEC(struct area) areas;     /* all that the process has, sorted once the search begins */
    span_map map;               /* their spans, to look addresses up in */
    atomic_bool *is_pointed_to; /* for each area */
    VEC(struct handle) handles;
    atomic_bool *is_mentioned; /* for each handle: a parameter or saved memory holds its value */
    json_t *textures;
    char *batch_bytes; /* where the chunks of one batch are read to */
};

/* Needs footprint_fini even when it fails. The error says why the launch can't be captured. */
int footprint_save_before(struct footprint *footprint, const struct text *cubin, const struct text *parameters,
                          size_t count, struct error *err);
int footprint_save_after(struct footprint *footprint, struct error *err);
/* The "buffers" of the launch. */
json_t *footprint_buffers(const struct footprint *footprint);
void footprint_fini(struct footprint *footprint);
