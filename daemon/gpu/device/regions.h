/*
 * Comparing a replay's outputs with the captured ones. The memory is cut into regions, one at each pointer that the
 * parameters hold. A region has a type, and so a tolerance, only if the kernel's signature or the user gives one.
 */
#pragma once

#include "device/captured.h"
#include "device/launch.h"
#include "device/relocation.h"

#include <pthread.h>

struct tally {
    uint64_t written, nans;
    uint64_t differing,
        beyond_rounding; /* of untyped bytes, the second counts only those that differ even as floats */
    uint64_t first_address;
    double first_expected, first_actual, largest_error;
};

struct region {
    char *name;                     /* "arg2", "arg0+16" for a struct's field, a variable's, or an address */
    bool is_named;                  /* by more than an address */
    const struct number_type *type; /* NULL if unknown */
    uint64_t address, end;          /* as captured */
    uint64_t typed_end;             /* the type holds up to here, where another pointer leads */
    struct tally tally;
};

/* Owns its regions, which are sorted. Borrows the rest. */
struct regions {
    VEC(struct region) list;
    const span_map *map;
    double rtol;
    pthread_mutex_t lock;
};

/* `map` has the launch's buffers. */
void regions_init(struct regions *regions, const struct captured_launch *captured, const span_map *map,
                  const struct launch *options);
void regions_fini(struct regions *regions);
/* Refuses a type that is given for a region that no launch has. */
int regions_check_types(const struct captured *captured, const struct launch *options, struct error *err);
/* Several threads may call these two at once. The first is for each pointer that is found in memory. */
void regions_note_pointer(struct regions *regions, uint64_t pointer);
/* For bytes within one buffer. `actual` is NULL when it is known to equal `expected`. */
void regions_compare(struct regions *regions, uint64_t address, const char *before, const char *expected,
                     const char *actual, size_t length);
bool regions_agree(const struct regions *regions);
/* {"status", "reason", "max_error"}, as from compare_runs. */
json_t *regions_verdict(const struct regions *regions);
/* The "outputs" of the answer of `run`. */
json_t *regions_json(const struct regions *regions);
