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
/* The same with an index as the value; -1 stands for none. */
int table_get_index(const struct table *table, const void *key, size_t length);
/* The index, or `absent` for a new key, such as the length of the list that the indexes are of. */
size_t table_get_index_or(const struct table *table, const void *key, size_t length, size_t absent);
void table_set_index(struct table *table, const void *key, size_t length, int index);
void table_fini(struct table *table);
