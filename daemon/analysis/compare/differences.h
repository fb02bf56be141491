/* What differs between two programs, by name. */
#pragma once

#include "base/text.h"

/* Empty when zeroed. Owns everything in it. The names are for people, and only the first few dozen are kept. */
struct differences {
    struct strings kernels, host; /* that differ, are gone, or are new */
    char *first;                  /* a clause on the first, such as "main is no longer the same"; or NULL */
    VEC(size_t) objects;          /* the earlier program's objects that have one, each once */
};

/* What people call a symbol, which may be NULL. The caller frees it. */
char *differences_title(const char *symbol);
void differences_name_kernel(struct differences *differences, const char *symbol);
void differences_name_host(struct differences *differences, const char *symbol);
void differences_note_object(struct differences *differences, size_t object);
/* Adds the names of `more`. */
void differences_add(struct differences *differences, const struct differences *more);
void differences_fini(struct differences *differences);
