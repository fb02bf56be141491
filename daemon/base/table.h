/* A hash table from byte strings to pointers. */
#pragma once

#include "base/mem.h"

/* Empty when zeroed. Owns copies of its keys, and none of its values. */
struct table {
    struct table_entry *entries;
    size_t count, capacity;
};

void *table_get(const struct table *table, const void *key, size_t length);
void table_set(struct table *table, const void *key, size_t length, void *value);
void table_fini(struct table *table);
