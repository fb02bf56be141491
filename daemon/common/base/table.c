#include "base/table.h"

#include <string.h>
#include <xxhash.h>

struct table_entry {
    void *key, *value;
    size_t length;
};

static struct table_entry *find(const struct table *table, const void *key, size_t length)
{
    for (size_t i = XXH3_64bits(key, length);; i++) {
        struct table_entry *entry = &table->entries[i & (table->capacity - 1)];

        if (!entry->key || (entry->length == length && memcmp(entry->key, key, length) == 0))
            return entry;
    }
}

static void grow(struct table *table)
{
    struct table old = *table;

    table->capacity = old.capacity ? old.capacity * 2 : 64;
    table->entries = xcalloc(table->capacity, sizeof(*table->entries));
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *find(table, old.entries[i].key, old.entries[i].length) = old.entries[i];
    free(old.entries);
}

void *table_get(const struct table *table, const void *key, size_t length)
{
    return table->count ? find(table, key, length)->value : NULL;
}

void table_set(struct table *table, const void *key, size_t length, void *value)
{
    if (table->count * 2 >= table->capacity)
        grow(table);
    struct table_entry *entry = find(table, key, length);
    if (!entry->key) {
        entry->key = memcpy(xcalloc(length, 1), key, length);
        entry->length = length;
        table->count++;
    }
    entry->value = value;
}

int table_get_index(const struct table *table, const void *key, size_t length)
{
    return (int)(intptr_t)table_get(table, key, length) - 1;
}

size_t table_get_index_or(const struct table *table, const void *key, size_t length, size_t absent)
{
    int index = table_get_index(table, key, length);

    return index < 0 ? absent : (size_t)index;
}

void table_set_index(struct table *table, const void *key, size_t length, int index)
{
    table_set(table, key, length, (void *)(intptr_t)(index + 1)); /* NOLINT(performance-no-int-to-ptr) */
}

void table_fini(struct table *table)
{
    for (size_t i = 0; i < table->capacity; i++)
        free(table->entries[i].key);
    free(table->entries);
    *table = (struct table){0};
}
