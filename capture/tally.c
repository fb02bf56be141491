#include "tally.h"

#include <stdlib.h>

static struct tally_entry *slot_of(const struct tally *tally, uintptr_t key)
{
    size_t index = (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 32);

    for (;; index++) {
        struct tally_entry *slot = &tally->slots[index & (tally->capacity - 1)];

        if (!slot->key || slot->key == key)
            return slot;
    }
}

struct tally_entry *tally_find(const struct tally *tally, uintptr_t key)
{
    struct tally_entry *slot = tally->count ? slot_of(tally, key) : NULL;

    return slot && slot->key ? slot : NULL;
}

struct tally_entry *tally_enter(struct tally *tally, uintptr_t key)
{
    if (2 * tally->count >= tally->capacity) {
        struct tally larger = {.count = tally->count, .capacity = tally->capacity ? 2 * tally->capacity : 64};

        larger.slots = calloc(larger.capacity, sizeof(*larger.slots));
        if (!larger.slots)
            return NULL;
        for (size_t i = 0; i < tally->capacity; i++)
            if (tally->slots[i].key)
                *slot_of(&larger, tally->slots[i].key) = tally->slots[i];
        free(tally->slots);
        *tally = larger;
    }
    struct tally_entry *slot = slot_of(tally, key);
    tally->count += !slot->key;
    slot->key = key;
    return slot;
}

void tally_clear(struct tally *tally)
{
    free(tally->slots);
    *tally = (struct tally){0};
}
