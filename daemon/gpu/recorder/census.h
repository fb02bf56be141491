/* What a program launched: each kernel's count and time, and what became of capturing it. */
#pragma once

#include "base/json.h"
#include "base/table.h"

/* Owns its strings and JSON. */
struct census_kernel {
    char *symbol;
    uint64_t launches, graph_launches, nanoseconds;
    bool is_chosen;
    json_t *launch; /* as the file has it, once it is captured */
    char *trouble;  /* why it isn't, or NULL */
};

/* Empty when zeroed, but for `names`, which it borrows. Owns the rest. */
struct census {
    const struct strings *names; /* of the kernels to capture; with none, all are chosen */
    VEC(struct census_kernel *) kernels;
    struct table by_symbol;
    char *trouble; /* of a whole process, or NULL */
};

struct census_kernel *census_enter(struct census *census, const char *symbol, size_t length);
/* A name that has turned out to be some kernel's whole name no longer chooses those that only contain it. */
void census_narrow_choice(struct census *census);
/* Puts the costliest first, and returns the nanoseconds of all. */
uint64_t census_sort(struct census *census);
void census_fini(struct census *census);
