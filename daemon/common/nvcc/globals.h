/* The __device__, __constant__ and __managed__ variables of a cubin. */
#pragma once

#include "base/text.h"

struct global {
    char *symbol;
    size_t bytes;
    char *initial;   /* NULL for zeros */
    bool holds_code; /* the loader puts addresses of functions in it, as in a table of virtual ones */
};

/* Owns its variables. */
typedef VEC(struct global) global_list;

/* Appends them. A damaged cubin has none. */
void globals_read(const struct text *cubin, global_list *globals);
void globals_free(global_list *globals);
