/* A kernel launch, read from its JSON form: shape, arguments, and the host copy of every buffer. */
#pragma once

#include "base/json.h"
#include "device/values.h"
#include "nvcc/cubin.h"

struct buffer {
    char *name; /* "arg2", "arg0.1" for a struct's second field, or a symbol's */
    const struct number_type *type;
    size_t count;
    void *input;
    enum { BUFFER_POINTER, BUFFER_TEXTURE, BUFFER_SYMBOL } use;
    size_t parameter, offset; /* where its pointer or texture goes */
};

struct parameter {
    char *spec;
    struct text bytes;
    bool stretches; /* bytes=zero: as large as the kernel wants */
};

/* What the user says that captured memory holds. */
struct given_type {
    char *region; /* NULL for all whose type is unknown */
    const struct number_type *type;
};

/* Owns everything in it. */
struct launch {
    unsigned grid[3], block[3], cluster[3]; /* a cluster of zeros is none */
    int64_t shared_bytes, device;
    double rtol;
    bool cold, is_cooperative;
    char *captured; /* the file that stands for the shape and the arguments, or NULL */
    VEC(struct given_type) types;
    VEC(struct parameter) parameters;
    VEC(struct buffer) buffers;
};

/* Needs launch_fini even when it fails. `json` holds the options of LAUNCH as strings, by their names. */
int launch_parse(struct launch *launch, const json_t *json, struct error *err);
/* Checks the arguments against the kernel's parameters, and sizes those that stretch. */
int launch_fit(struct launch *launch, const struct kernel *kernel, struct error *err);
/* Fits the block and grid that `json` leaves open to the kernel, and checks those that it gives. */
int launch_fit_shape(struct launch *launch, const json_t *json, const struct kernel *kernel, struct error *err);
void launch_fini(struct launch *launch);
size_t buffer_bytes(const struct buffer *buffer);
